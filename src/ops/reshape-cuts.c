/* A region is split at the middle one of its wanted keys, so N regions take log N rewrites of the
 * table. A run of regions is merged once none of them has a split left, so no region is ever larger
 * than it was or will be. */
#include "base/error.h"
#include "cluster/servers.h"
#include "ops/reshape-state.h"

/* Asking a region whether it is ready takes a call, so one look asks only so many. */
#define ASKED_PER_SLOT 16

#define MOST_MERGED_AT_ONCE 32
#define CATALOG_SCAN_INTERVAL G_TIME_SPAN_SECOND

/* A new region compacts itself. One that has not begun after this long gets a reminder. */
#define COMPACTION_REMINDER (30 * G_TIME_SPAN_SECOND)

/* Regions that follow one another, and have one step to take. */
typedef struct {
    guint first;
    guint count;
    GBytes *split; /* borrowed; NULL for a merge */
} Stretch;

/* Returns the middle one of the keys at which the region is still to be split, or NULL. */
static GBytes *next_split(const PsReshape *run, const PsRegion *region)
{
    guint first = ps_keys_rank(run->splits, region->start);
    guint end = g_bytes_get_size(region->end) > 0 ? ps_keys_rank(run->splits, region->end)
                                                  : run->splits->len;
    return first < end ? run->splits->pdata[first + (end - first) / 2] : NULL;
}

/* Returns Stretch for the first splits, and then the first merges, that are due. */
static GArray *list_stretches(const PsReshape *run)
{
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    guint regions = run->live->regions->len;
    guint room = run->limit * ASKED_PER_SLOT;
    for (guint i = 0; i < regions && stretches->len < room; i++) {
        Stretch stretch = {i, 1, next_split(run, ps_reshape_region(run, i))};
        if (stretch.split != NULL)
            g_array_append_val(stretches, stretch);
    }
    for (guint first = 0, end = 1, asked = stretches->len; first < regions && asked < room;
         first = end++) {
        gboolean is_due = next_split(run, ps_reshape_region(run, first)) == NULL;
        for (; end < regions && ps_keys_contain(run->merges, ps_reshape_region(run, end)->start);
             end++)
            is_due = is_due && next_split(run, ps_reshape_region(run, end)) == NULL;
        Stretch stretch = {first, MIN(end - first, room)};
        if (is_due && stretch.count > 1) {
            g_array_append_val(stretches, stretch);
            asked += stretch.count;
        }
    }
    return stretches;
}

static gboolean read_readiness(PsReshape *run, const GArray *stretches, GError **error)
{
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    for (guint i = 0; i < stretches->len; i++) {
        Stretch stretch = g_array_index(stretches, Stretch, i);
        for (guint j = stretch.first; j < stretch.first + stretch.count; j++)
            if (ps_reshape_is_free(run, ps_reshape_region(run, j)))
                g_ptr_array_add(asked, ps_reshape_region(run, j));
    }
    if (asked->len > 0 && !ps_cluster_read_readiness(run->cluster, (PsRegion *const *)asked->pdata,
                                                     asked->len, error))
        return FALSE;
    for (guint i = 0; i < asked->len; i++)
        run->waiting[PS_WAIT_REGION] += !((const PsRegion *)asked->pdata[i])->readiness.known;
    return TRUE;
}

static gboolean wait_for_compaction(PsReshape *run, const PsRegion *region, GError **error)
{
    PsRegionMemory *memory = ps_reshape_memory(run, region);
    gint64 now = g_get_monotonic_time();
    run->waiting[PS_WAIT_COMPACTION]++;
    if (region->readiness.compacting || memory->idle_since == 0)
        memory->idle_since = region->readiness.compacting ? 0 : now;
    if (memory->idle_since == 0 || now - memory->idle_since < COMPACTION_REMINDER)
        return TRUE;
    /* Each reminder queues a whole rewrite, and the first may only be far back in the queue. */
    memory->idle_since = G_MAXINT64;
    g_autoptr(GError) cause = NULL;
    return ps_cluster_compact(run->cluster, region, &cause) ||
           ps_error_is(cause, PS_ERROR_NOT_READY) || ps_fail_with(error, &cause);
}

static gboolean hurry_janitor(PsReshape *run, GError **error)
{
    run->waiting[PS_WAIT_JANITOR]++;
    if (g_get_monotonic_time() - run->catalog_scanned < CATALOG_SCAN_INTERVAL)
        return TRUE;
    gboolean scanned = ps_cluster_scan_catalog(run->cluster, error);
    run->catalog_scanned = g_get_monotonic_time();
    return scanned;
}

static gboolean is_ready(const PsRegion *region, const Stretch *stretch)
{
    return region->readiness.known &&
           (stretch->split != NULL ? region->readiness.splittable
                                   : region->readiness.mergeable && !region->has_merge_parents);
}

static gboolean get_ready(PsReshape *run, guint index, GError **error)
{
    const PsRegion *region = ps_reshape_region(run, index);
    PsRegionReadiness readiness = region->readiness;
    if (!readiness.known)
        return TRUE;
    if (readiness.mergeable && region->has_merge_parents)
        return hurry_janitor(run, error);
    if (readiness.has_references || readiness.compacting)
        return wait_for_compaction(run, region, error);
    /* References that are compacted away still count until a timer of two minutes archives them. */
    return ps_reshape_send_clearing_move(run, index, error);
}

static gboolean check_merged_size(PsReshape *run, guint first, guint count, GError **error)
{
    if (run->goal->largest_merge == 0)
        return TRUE;
    if (!ps_reshape_region(run, first)->load.known &&
        !ps_cluster_read_loads(run->cluster, run->live, error))
        return FALSE;
    guint64 bytes = 0;
    guint64 largest = 0;
    for (guint i = first; i < first + count; i++) {
        bytes += ps_reshape_region(run, i)->load.stored_bytes;
        largest = MAX(largest, ps_reshape_region(run, i)->load.stored_bytes);
    }
    return bytes <= MAX(run->goal->largest_merge, largest) ||
           ps_fail(error, PS_ERROR_STALE,
                   "regions of %s that were to be merged hold more than was reckoned, and HBase "
                   "would split them again; run again",
                   run->live->name);
}

/* Returns how many regions one merge may take now. By default a whole run merges at once, which
 * stops no more writes than moving the region that it makes. */
static guint merge_width(PsReshape *run, const PsRegion *first)
{
    if (run->in_transition >= run->limit)
        return 0;
    guint width = MOST_MERGED_AT_ONCE;
    if (run->goal->limits.max_in_transition > 0)
        width = run->in_transition == 0 ? MAX(run->limit, 2) : run->limit - run->in_transition;
    /* HBase before 2.2 keeps refusing more than two. */
    return MIN(width, ps_reshape_memory(run, first)->failures > 1 ? 2 : MOST_MERGED_AT_ONCE);
}

/* Merges as many neighbours as may go in one call, once they are all ready: each merge has their
 * data rewritten. */
static gboolean send_merges(PsReshape *run, const Stretch *stretch, GError **error)
{
    guint end = stretch->first + stretch->count;
    for (guint first = stretch->first; first + 1 < end;) {
        guint width = MIN(merge_width(run, ps_reshape_region(run, first)), end - first);
        guint ready = 0;
        while (ready < width && is_ready(ps_reshape_region(run, first + ready), stretch))
            ready++;
        if (width >= 2 && ready == width) {
            if (!check_merged_size(run, first, width, error))
                return FALSE;
            PsChange merge = {.kind = PS_CHANGE_MERGE,
                              .boundary = ps_reshape_region(run, first + 1)->start};
            ps_reshape_send(run, merge, first, width);
        }
        first += MIN(ready + 1, MAX(width, 1));
    }
    return TRUE;
}

static gboolean advance(PsReshape *run, const Stretch *stretch, GError **error)
{
    for (guint i = stretch->first; i < stretch->first + stretch->count; i++)
        if (!is_ready(ps_reshape_region(run, i), stretch) && !get_ready(run, i, error))
            return FALSE;
    if (stretch->split == NULL)
        return send_merges(run, stretch, error);
    if (is_ready(ps_reshape_region(run, stretch->first), stretch) &&
        run->in_transition < run->limit)
        ps_reshape_send(run, (PsChange){.kind = PS_CHANGE_SPLIT, .boundary = stretch->split},
                        stretch->first, 1);
    return TRUE;
}

gboolean ps_reshape_send_cuts(PsReshape *run, GError **error)
{
    if (run->in_transition >= run->limit)
        return TRUE;
    g_autoptr(GArray) stretches = list_stretches(run);
    if (!read_readiness(run, stretches, error))
        return FALSE;
    for (guint i = 0; i < stretches->len; i++)
        if (!advance(run, &g_array_index(stretches, Stretch, i), error))
            return FALSE;
    return TRUE;
}
