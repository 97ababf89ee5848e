/* Judges a live table's regions and servers by a measurement of it. */
#pragma once

#include "balance/evenness.h"
#include "plan/measurement.h"

typedef struct {
    const PsMeasurement *measurement;
    const GPtrArray *regions; /* PsRegion: as they are now, which may be after the measurement */
    guint asked;              /* the regions that the user asked for, or 0 */
    guint archives;           /* see ps_count_archives */

    /* The load that a table with no rows is meant to get; may be NULL. */
    const PsKeyLoad *stand_in;
    gboolean is_guess; /* it takes all metrics to be equally busy, and so proves no fault */
} PsLiveCase;

typedef struct {
    PsEvenness regions; /* all 0 without a load */
    PsEvenness servers; /* all 0 without a measured load */
} PsVerdict;

/* Adds to `differences` a finding for each fault of the table, and a note where it could be better.
 */
PsVerdict ps_judge_live_table(const PsLiveCase *live, GPtrArray *differences);

/* Counts the quiet regions that hold so much history that a merge of two would be split again. No
 * cuts could give them a share of the writes, so the busiest region is not held against them. Only
 * regions whose size is known can be such. */
guint ps_count_archives(const PsMeasurement *measurement, const PsLiveTable *table);

/* The load that the case is judged by, or NULL. */
const PsKeyLoad *ps_live_case_load(const PsLiveCase *live);

/* Whether an uneven spread over the servers would be a fault. */
gboolean ps_live_case_needs_spreading(const PsLiveCase *live);

/* The part that needs no load: adds a finding for each fault that the sorted `splits` have. */
void ps_judge_boundaries(const PsMeasurement *measurement, const GPtrArray *splits,
                         GPtrArray *differences);
