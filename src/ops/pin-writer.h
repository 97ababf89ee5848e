/* Writes to the UID table in a TSD's own order: counter, reverse cell, forward cell.
 *
 * A cell is written only if it is absent, and a TSD that finds its reverse cell taken draws another
 * UID. So whoever writes that cell owns the UID, and every step can be repeated. */
#pragma once

#include "plan/result.h"
#include "ops/uid-table.h"

/* Raises the counter to `highest`, if it is lower. */
gboolean ps_reserve_uids(const PsSession *session, const PsUidTable *table, guint64 highest,
                         PsResult *result, GError **error);

/* Stops without an error at a name or UID that someone else has taken. `metrics` holds PsMetric. */
gboolean ps_register_metrics(const PsSession *session, const PsUidTable *table,
                             const GPtrArray *metrics, PsResult *result, GError **error);
