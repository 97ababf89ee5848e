/* Judges a live table's regions by OpenTSDB's key layout and by the load that they get. */
#pragma once

#include "plan/result.h"
#include "opentsdb/series-counts.h"

typedef struct {
    PsSurvey *survey;              /* the audit takes its series */
    const PsInventory *registered; /* the metrics in the UID table; may be empty */
    const PsInventory *inventory;  /* the spec's; may be NULL */
    PsUidRange range;              /* the spec's */
    guint regions;                 /* the spec's, or 0 */
    guint32 hour;
} PsAuditEvidence;

/* `table` is enabled, and its splits are the live ones. Fills its forecast, audit and findings. */
void ps_audit(PsTableResult *table, const PsAuditEvidence *evidence);
