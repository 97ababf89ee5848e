#include "ops/reshape.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/tables.h"
#include "ops/counted-servers.h"
#include "ops/reshape-state.h"

/* The default limit is this many regions, and one more for each so many servers. */
#define FEWEST_IN_TRANSITION 2
#define SERVERS_PER_TRANSITION 10

/* Closing a region flushes it, and a dead server's logs must be replayed. So a table may stand
 * still for the time of this many calls. */
#define CALLS_IN_STALL 10

#define ANSWER_POLL (10 * G_TIME_SPAN_MILLISECOND)
#define SHORTEST_PAUSE (50 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE (5 * G_TIME_SPAN_SECOND)
#define PAUSES_IN_WAIT 10

typedef struct {
    gint64 advanced; /* when a step last showed its effect */
    gint64 excused;  /* the same, or when HBase was last seen compacting for us */
    guint64 steps;
} Clock;

static void clear_run(PsReshape *run)
{
    /* A step that is still unanswered may yet be carried out. */
    run->tally->may_have_written |= run->jobs->len > 0;
    g_ptr_array_unref(run->jobs);
    ps_live_table_free(run->live);
    g_clear_pointer(&run->boundaries, g_ptr_array_unref);
    g_ptr_array_unref(run->splits);
    g_ptr_array_unref(run->merges);
    g_clear_pointer(&run->servers, g_ptr_array_unref);
    g_clear_pointer(&run->placement, g_hash_table_unref);
    g_hash_table_unref(run->memories);
    g_clear_error(&run->setback);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PsReshape, clear_run)

/* A split or merge stays done, even if someone undoes it: two runs must not fight for ever. */
static void mark_changes(PsReshape *run)
{
    g_ptr_array_set_size(run->splits, 0);
    g_ptr_array_set_size(run->merges, 0);
    for (guint i = 0; i < run->goal->changes->len; i++) {
        PsChange *change = run->goal->changes->pdata[i];
        gboolean is_split = change->kind == PS_CHANGE_SPLIT;
        if (is_split || change->kind == PS_CHANGE_MERGE) {
            change->done |= ps_keys_contain(run->boundaries, change->boundary) == is_split;
            if (!change->done)
                g_ptr_array_add(is_split ? run->splits : run->merges,
                                g_bytes_ref(change->boundary));
        } else if (change->kind == PS_CHANGE_MOVE) {
            const PsRegion *region =
                ps_reshape_region(run, ps_keys_rank(run->boundaries, change->boundary));
            change->done = region->open && g_bytes_equal(region->start, change->boundary) &&
                           g_strcmp0(region->server, change->to) == 0;
        }
    }
    ps_keys_sort(run->splits);
    ps_keys_sort(run->merges);
}

static gboolean check_boundaries(const PsReshape *run, GError **error)
{
    const GPtrArray *before = run->goal->planned_from;
    if (before == NULL)
        return TRUE;
    g_autoptr(GPtrArray) added = ps_keys_without(run->boundaries, before);
    g_autoptr(GPtrArray) removed = ps_keys_without(before, run->boundaries);
    guint foreign = added->len + removed->len;
    for (guint i = 0; i < run->goal->changes->len; i++) {
        const PsChange *change = run->goal->changes->pdata[i];
        if (change->kind == PS_CHANGE_SPLIT || change->kind == PS_CHANGE_MERGE)
            foreign -= ps_keys_contain(change->kind == PS_CHANGE_SPLIT ? added : removed,
                                       change->boundary);
    }
    return foreign == 0 ||
           ps_fail(error, PS_ERROR_STALE,
                   "HBase or another run has split or merged %s meanwhile; run again when that "
                   "has ended",
                   run->live->name);
}

/* Leaves the table's `regions` NULL while hbase:meta shows a split or merge half made. */
static gboolean look(PsReshape *run, GError **error)
{
    PsLiveTable *live = run->live;
    g_clear_pointer(&run->servers, g_ptr_array_unref);
    memset(run->waiting, 0, sizeof run->waiting);
    run->misplaced = 0;
    if (!ps_cluster_read_tables(run->cluster, &live, 1, error))
        return FALSE;
    if (!ps_regions_all_open(live->regions) &&
        !ps_cluster_read_states(run->cluster, &live, 1, error))
        return FALSE;
    if (live->denial != NULL)
        return ps_fail_with(error, &live->denial);
    if (live->state != PS_TABLE_ENABLED)
        return ps_fail(error, PS_ERROR_STALE,
                       "someone has disabled or dropped %s meanwhile; run again once it is enabled",
                       live->name);
    if (live->regions == NULL)
        return TRUE;
    g_clear_pointer(&run->boundaries, g_ptr_array_unref);
    run->boundaries = ps_regions_splits(live->regions);
    mark_changes(run);
    return check_boundaries(run, error);
}

static gboolean is_finished(const PsReshape *run)
{
    return ps_regions_all_open(run->live->regions) &&
           run->splits->len + run->merges->len + run->misplaced + run->jobs->len == 0;
}

/* Returns what the run waits for. The caller frees it. */
static char *describe_wait(const PsReshape *run)
{
    guint count = run->waiting[PS_WAIT_COMPACTION];
    if (count > 0)
        return g_strdup_printf("HBase to compact %u new region%s", count, ps_plural(count));
    count = run->waiting[PS_WAIT_DISCHARGER];
    if (count > 0)
        return g_strdup_printf("HBase to archive the compacted files of %u region%s, which it does "
                               "every 2 minutes by default",
                               count, ps_plural(count));
    if (run->waiting[PS_WAIT_JANITOR] > 0)
        return g_strdup("the master's catalog janitor");
    if (run->setback != NULL)
        return g_strdup_printf("another try at %s", run->setback->message);
    count = MAX(MAX(run->in_transition, run->waiting[PS_WAIT_REGION]), 1);
    return g_strdup_printf("%u region%s in transition", count, ps_plural(count));
}

static void report(const PsReshape *run, const char *wait)
{
    guint splits = run->splits->len;
    guint merges = run->merges->len;
    guint moves = run->placement != NULL ? run->misplaced : 0;
    g_autoptr(GString) left = g_string_new(NULL);
    if (splits > 0)
        g_string_append_printf(left, "%u split%s, ", splits, ps_plural(splits));
    if (merges > 0)
        g_string_append_printf(left, "%u merge%s, ", merges, ps_plural(merges));
    if (moves > 0)
        g_string_append_printf(left, "%u move%s, ", moves, ps_plural(moves));
    if (left->len > 0)
        g_string_append(g_string_truncate(left, left->len - 2), " to go; ");
    ps_cluster_report(run->cluster, "%s: %swaiting for %s", run->live->name, left->str, wait);
}

static gboolean check_clock(PsReshape *run, Clock *clock, const char *wait, GError **error)
{
    gint64 now = g_get_monotonic_time();
    /* Moves are bounded for each region, so this sum cannot go on changing without progress. */
    guint64 steps = (guint64)run->tally->moves - run->splits->len - run->merges->len;
    if (steps != clock->steps)
        *clock = (Clock){.advanced = now, .excused = now, .steps = steps};
    if (run->waiting[PS_WAIT_COMPACTION] + run->waiting[PS_WAIT_DISCHARGER] > 0) {
        clock->excused = now;
        GTimeSpan most = run->goal->limits.max_wait;
        if (most == 0 || now - clock->advanced <= most || run->jobs->len > 0)
            return TRUE;
        g_autofree char *span = ps_format_duration(most / G_TIME_SPAN_MILLISECOND);
        return ps_fail(error, PS_ERROR_TIMEOUT,
                       "%s: waited %s for %s; run again later to go on, or raise --max-wait",
                       run->live->name, span, wait);
    }
    if (now - clock->excused <= MAX(run->cluster->wait, CALLS_IN_STALL * run->cluster->timeout))
        return TRUE;
    return ps_fail(error, PS_ERROR_TIMEOUT,
                   "%s: waited too long for %s; see the master's procedures, and run again to go "
                   "on, with a longer --wait if need be",
                   run->live->name, wait);
}

/* Sleeps until an answer comes, or for a small part of the time that nothing has happened. */
static gboolean rest(const PsReshape *run, const Clock *clock, GError **error)
{
    gint64 now = g_get_monotonic_time();
    GTimeSpan pause = (now - clock->advanced) / PAUSES_IN_WAIT;
    gint64 end = now + CLAMP(pause, SHORTEST_PAUSE, LONGEST_PAUSE);
    if (run->in_transition >= run->limit)
        end = now + LONGEST_PAUSE;
    do {
        if (!ps_cluster_sleep(run->cluster, ANSWER_POLL, error))
            return FALSE;
    } while (g_get_monotonic_time() < end && !ps_reshape_has_answer(run));
    return TRUE;
}

/* A switch may be turned off at any time, and HBase's refusal then reads like one that passes. */
static gboolean explain_setback(const PsReshape *run, gboolean is_new, GError **error)
{
    return !is_new || run->setback == NULL ||
           ps_reshape_check(run->cluster, run->live, run->goal->changes, error);
}

static gboolean work(PsReshape *run, GError **error)
{
    gint64 now = g_get_monotonic_time();
    Clock clock = {.advanced = now, .excused = now};
    for (;;) {
        gboolean has_answer = ps_reshape_has_answer(run);
        /* Answers come first, so that the look shows all that they tell of. */
        if (!ps_reshape_take_answers(run, error) || !look(run, error))
            return FALSE;
        if (run->live->regions != NULL &&
            (!explain_setback(run, has_answer, error) || !ps_reshape_send_cuts(run, error) ||
             !ps_reshape_send_placing_moves(run, error)))
            return FALSE;
        if (is_finished(run))
            return TRUE;
        g_autofree char *wait = describe_wait(run);
        report(run, wait);
        if (!check_clock(run, &clock, wait, error) || !rest(run, &clock, error))
            return FALSE;
    }
}

gboolean ps_reshape(const PsCluster *cluster, const PsReshapeGoal *goal, PsReshapeTally *tally,
                    GError **error)
{
    if (ps_changes_find(goal->changes, PS_CHANGE_SPLIT) == NULL &&
        ps_changes_find(goal->changes, PS_CHANGE_MERGE) == NULL && goal->placement == NULL)
        return TRUE;
    g_auto(PsReshape) run = {
        .cluster = cluster,
        .goal = goal,
        .tally = tally,
        .limit = goal->limits.max_in_transition,
        .live = ps_live_table_new(goal->table),
        .splits = ps_keys_new(),
        .merges = ps_keys_new(),
        .placement = goal->placement != NULL ? g_hash_table_ref(goal->placement) : NULL,
        .memories = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                          (GDestroyNotify)g_bytes_unref, g_free),
        .jobs = ps_reshape_jobs_new(),
    };
    run.live->state = PS_TABLE_ENABLED;
    if (run.limit == 0) {
        g_autoptr(GPtrArray) servers = ps_read_counted_servers(cluster, run.live->name, error);
        if (servers == NULL)
            return FALSE;
        run.limit = FEWEST_IN_TRANSITION +
                    (servers->len + SERVERS_PER_TRANSITION - 1) / SERVERS_PER_TRANSITION;
    }
    return work(&run, error);
}
