/* Measures a live table's write load, from its row keys alone. Nothing here writes. */
#pragma once

#include "ops/survey.h"
#include "plan/measurement.h"

/* `live` is enabled, and has its regions. It fails with PS_ERROR_LIMIT rather than give a part of
 * the load for the whole. What the reader should know, such as which kind of keys the table was
 * taken to have, goes to `findings`. The caller frees the measurement. */
PsMeasurement *ps_measure(const PsCluster *cluster, const PsSpec *spec, const PsLiveTarget *target,
                          const PsLiveTable *live, PsSurveyScope scope, GPtrArray *findings,
                          GError **error);

/* Looks for a row in the region. */
gboolean ps_region_is_empty(const PsCluster *cluster, const char *table, const PsRegion *region,
                            gboolean *is_empty, GError **error);
