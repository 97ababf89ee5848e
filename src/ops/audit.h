/* Gathers what a live table shows of its load. Nothing here writes. */
#pragma once

#include "ops/survey.h"
#include "plan/result.h"

typedef struct {
    PsSurveyScope scope;
    guint regions;          /* that the command line asks for, or 0 */
    GHashTable *jmx_counts; /* as cluster/jmx.h fills it; NULL without --jmx */
} PsAuditOptions;

/* Adds the table to the result, judged. */
gboolean ps_audit_table(const PsCluster *cluster, PsResult *result, const PsLiveTarget *target,
                        const PsAuditOptions *options, GError **error);

/* Sets the result's inventory to the series of each metric. */
gboolean ps_take_live_inventory(const PsCluster *cluster, PsResult *result, const char *table,
                                PsSurveyScope scope, GError **error);
