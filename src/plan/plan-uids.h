/* Gives a plan's metrics their UIDs, and reserves the spare ones. */
#pragma once

#include "plan/result.h"

/* The result's tables are those of its spec, with their splits resolved and not yet cut. The spec
 * has an inventory. `previous` may be NULL. */
gboolean ps_plan_uids(PsResult *result, const PsSpec *previous, GError **error);

/* Returns the table whose regions decide the order of UIDs, or NULL. All tables share the UIDs, so
 * that is OpenTSDB's data table alone or, in a spec without one, its only table split by load. */
const PsTableResult *ps_plan_leading_table(const PsResult *result);
