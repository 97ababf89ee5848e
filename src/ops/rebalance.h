/* The cure of one live table: measuring it, planning, and carrying the plan out. The table's result
 * holds the changes, the findings and the load before and after. */
#pragma once

#include "ops/measure.h"
#include "ops/reshape.h"
#include "plan/result.h"

typedef struct {
    guint regions; /* 0 lets the planner choose */
    gboolean keep_cuts;
    guint allowed; /* see ps_arguments_allowed */
    PsSurveyScope scope;
    PsReshapeLimits limits;
} PsCureOptions;

typedef struct PsCure PsCure;

/* Adds the table to `result`, and measures it. `fixed` holds the sorted boundaries that must stay,
 * or is NULL. The cure borrows all its arguments, and the caller frees it. */
PsCure *ps_cure_new(const PsCluster *cluster, PsResult *result, const PsLiveTarget *target,
                    const GPtrArray *fixed, const PsCureOptions *options, GError **error);
void ps_cure_free(PsCure *cure);

PsTableResult *ps_cure_table(const PsCure *cure);

/* Reads the regions and the servers, and plans from there. It writes nothing. The table is then
 * PS_STATE_TO_CHANGE if there is work that may be done, and its `splits` are those to end with. It
 * fails if HBase would refuse the work. */
gboolean ps_cure_plan(PsCure *cure, GError **error);

/* Carries out the latest plan, and reads the table back. After PS_ERROR_STALE, plan again. */
gboolean ps_cure_carry_out(PsCure *cure, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsCure, ps_cure_free)
