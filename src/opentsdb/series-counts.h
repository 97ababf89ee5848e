/* What a look at the rows of a live data table found. */
#pragma once

#include "opentsdb/inventory.h"
#include "opentsdb/row-key.h"

typedef struct {
    PsInventory *series; /* by bucket, in the latest hours; may be empty, and has no names yet */
    guint32 latest_hour;
    guint64 rows_read;
    gboolean complete; /* FALSE when the bound on rows ended it */
    guint64 misfits;   /* rows that contradict the layout; it skips most of them */
    GBytes *first_misfit;
} PsSurvey;

void ps_survey_clear(PsSurvey *survey);

/* Says how the first misfit contradicts the layout. */
char *ps_survey_explain_misfits(const PsSurvey *survey, const PsLayout *layout);

/* Gives each series the name that its UID has in `registered`, which is sorted by UID. */
void ps_survey_name_series(PsSurvey *survey, const PsInventory *registered);

/* One row for each metric that is registered or has series, sorted by UID. */
PsInventory *ps_survey_to_inventory(const PsSurvey *survey, const PsInventory *registered);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PsSurvey, ps_survey_clear)
