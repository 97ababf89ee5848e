/* Gathers what a live OpenTSDB data table shows of its load. Nothing here writes. */
#pragma once

#include "plan/result.h"
#include "ops/survey.h"

/* Adds the table to the result, judged. */
gboolean ps_audit_table(const PsSession *session, PsResult *result, const PsTableSpec *source,
                        PsSurveyScope scope, GError **error);

/* Adds the counts of the region servers at `addresses` to the audited tables. */
gboolean ps_audit_requests(const PsSession *session, PsResult *result, const char *const *addresses,
                           const PsWireOptions *options, GError **error);

/* Sets the result's inventory to the series of each metric. */
gboolean ps_take_live_inventory(const PsSession *session, PsResult *result, const char *table,
                                PsSurveyScope scope, GError **error);
