/* What the parts of ops/reshape.h share: reshape.c looks and waits, reshape-cuts.c splits and
 * merges, reshape-moves.c moves, and reshape-jobs.c follows what was sent. */
#pragma once

#include "cluster/cluster.h"
#include "ops/reshape-goal.h"

/* Why a region's next step was not sent, from the least telling reason to the most. */
typedef enum {
    PS_WAIT_REGION,     /* it is in transition, or HBase has just refused the step */
    PS_WAIT_JANITOR,    /* hbase:meta still names the regions that it was merged from */
    PS_WAIT_DISCHARGER, /* its compacted files are not archived, and there is nowhere to move it */
    PS_WAIT_COMPACTION, /* it still reads the files of its parent */
    PS_WAIT_KINDS,
} PsWaitKind;

/* What this run remembers of a region. Losing it costs only time. */
typedef struct {
    gboolean is_busy;  /* a step of ours on it is unanswered */
    gint64 rest_until; /* after a step that failed */
    guint failures;
    guint refusals; /* the failures that do not say that they will pass */
    guint clearing_moves;
    guint placing_moves;
    const char *left; /* interned: the server from which it was last moved */
    gint64 left_at;
    gint64 idle_since; /* it has had references and no compaction since then; else 0 */
} PsRegionMemory;

typedef struct {
    const PsCluster *cluster;
    const PsReshapeGoal *goal;
    PsReshapeTally *tally;
    guint limit; /* of regions in transition */

    /* From the latest look. */
    PsLiveTable *live;
    GPtrArray *boundaries;
    GPtrArray *splits;  /* the keys that are still to be made, sorted */
    GPtrArray *merges;  /* and those still to be removed */
    GPtrArray *servers; /* those that count; NULL until this look needs them */
    guint waiting[PS_WAIT_KINDS];
    guint misplaced;

    GHashTable *placement; /* the goal's, or the spread of the new regions; NULL until known */
    GHashTable *memories;  /* a region's name to its PsRegionMemory */
    GPtrArray *jobs;
    guint in_transition;
    gint64 catalog_scanned;
    GError *setback; /* why the latest step failed, until one succeeds */
} PsReshape;

static inline PsRegion *ps_reshape_region(const PsReshape *run, guint index)
{
    return run->live->regions->pdata[index];
}

/* reshape-jobs.c */

/* Returns an empty list of steps that were sent. Freeing it stops the waiting, not the steps. */
GPtrArray *ps_reshape_jobs_new(void);

/* The run owns what it returns. */
PsRegionMemory *ps_reshape_memory(PsReshape *run, const PsRegion *region);

/* Whether a step may be sent for the region now. If not, it counts the wait. */
gboolean ps_reshape_is_free(PsReshape *run, const PsRegion *region);

/* Sends `step`, which has its kind, boundary and `to`, for `count` regions from number `first`. */
void ps_reshape_send(PsReshape *run, PsChange step, guint first, guint count);

gboolean ps_reshape_has_answer(const PsReshape *run);

/* Takes the answers that have come. Fails if one shows that trying again is useless. */
gboolean ps_reshape_take_answers(PsReshape *run, GError **error);

/* How many unanswered moves go to the server. */
guint ps_reshape_arrivals(const PsReshape *run, const char *server);

/* reshape-cuts.c */

/* Sends the splits and merges that can be made now, and helps the other regions to get ready. */
gboolean ps_reshape_send_cuts(PsReshape *run, GError **error);

/* reshape-moves.c */

/* Moves region number `index` to any other server, which archives its compacted files at once. */
gboolean ps_reshape_send_clearing_move(PsReshape *run, guint index, GError **error);

/* Moves the regions that have their last boundaries to their places, and counts `misplaced`. */
gboolean ps_reshape_send_placing_moves(PsReshape *run, GError **error);
