/* Measures a table that is not OpenTSDB's, by the keys of the rows that were written lately. */
#pragma once

#include "balance/key-load.h"
#include "ops/survey.h"

/* Sets `load` to one that the caller frees, or to NULL if no cell is of the scope's hours. A table
 * with more such rows than the scope allows is measured by a random sample of them. */
gboolean ps_survey_keys(const PsCluster *cluster, const PsLiveTable *table, PsSurveyScope scope,
                        PsKeyLoad **load, GError **error);

/* The same for all its rows, whatever their timestamps. */
gboolean ps_survey_all_keys(const PsCluster *cluster, const PsLiveTable *table, PsSurveyScope scope,
                            PsKeyLoad **load, GError **error);

/* Whether its servers count writes to the table within a short pause. FALSE on a route that cannot
 * tell. This finds the writers that set timestamps of their own. */
gboolean ps_is_being_written(const PsCluster *cluster, const PsLiveTable *table,
                             gboolean *is_written, GError **error);

/* Whether a cell of the table has a timestamp within the scope's hours. */
gboolean ps_has_recent_cells(const PsCluster *cluster, const char *table, PsSurveyScope scope,
                             gboolean *has_some, GError **error);
