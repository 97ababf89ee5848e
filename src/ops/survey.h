/* Counts the series of each metric in a live data table, reading keys only. */
#pragma once

#include "opentsdb/series-counts.h"
#include "cluster/cluster.h"

typedef struct {
    guint hours;      /* back from the newest row */
    guint64 max_rows; /* the bound on the work */
    guint32 now;      /* the start of the present hour */
} PsSurveyScope;

gboolean ps_survey_table(const PsSession *session, const char *table, const PsLayout *layout,
                         PsSurveyScope scope, PsSurvey *survey, GError **error);
