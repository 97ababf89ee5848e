/* Judges a live table by its keys and its load, and works out what would cure it. */
#pragma once

#include "plan/audit-merges.h"
#include "plan/result.h"

typedef struct {
    const PsInventory *inventory; /* the spec's; may be NULL */
    PsUidRange range;             /* the spec's */
    guint regions;                /* that the user asked for, or 0 */
    guint32 now;                  /* the start of the present hour */
    PsReshapeFacts facts;
} PsAuditEvidence;

/* `table` is enabled, has its `live` regions, and its splits are those. Takes the measurement, and
 * fills the table's forecast, audit and findings. */
void ps_audit(PsTableResult *table, PsMeasurement *measurement, const PsAuditEvidence *evidence);
