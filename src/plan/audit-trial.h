/* A layout that an audit thinks of advising, with the verdict that it would get. */
#pragma once

#include "balance/placement.h"
#include "plan/audit-merges.h"

typedef struct {
    GPtrArray *cuts;   /* to add */
    GPtrArray *splits; /* all the boundaries afterwards */
    PsPlaced *regions; /* one for each; NULL without a load, or without servers */
    PsVerdict verdict;
    gboolean passes; /* its load is no fault, with room to spare for a load that shifts */
} PsTrial;

/* Adds the best cuts to the boundaries in `kept` until there are `regions` regions, and places
 * them. The caller frees the trial. */
PsTrial *ps_trial_new(const PsLiveCase *live, const PsReshapeFacts *facts, const GPtrArray *kept,
                      guint regions);
void ps_trial_free(PsTrial *trial);

/* Appends PsAdvisedMove for each region that is new, or is not on its server yet. */
void ps_trial_list_moves(const PsTrial *trial, const PsLiveCase *live, GArray *moves);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsTrial, ps_trial_free)
