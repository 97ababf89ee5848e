/* HBase obeys a move to any live server, also one that is being drained. So the servers that count
 * are read again before each round of moves. */
#include "base/error.h"
#include "ops/counted-servers.h"
#include "ops/reshape-state.h"

/* One move clears a region. If several have not, something else holds it, which may pass. */
#define MOST_CLEARING_MOVES 3

/* A region that leaves its place this often is wanted elsewhere by the balancer or another run. */
#define MOST_PLACING_MOVES 4

static gboolean read_servers(PsReshape *run, GError **error)
{
    if (run->servers == NULL)
        run->servers = ps_read_counted_servers(run->cluster, run->live->name, error);
    return run->servers != NULL;
}

static const char *server_name(const PsReshape *run, guint index)
{
    return ((const PsServer *)run->servers->pdata[index])->name;
}

/* Returns the position of a server among those that count, or their number if it is not one. */
static guint find_server(const PsReshape *run, const char *name)
{
    guint index = 0;
    while (index < run->servers->len && g_strcmp0(server_name(run, index), name) != 0)
        index++;
    return index;
}

/* Returns how many of the table's regions each server has or is about to get. The last count is of
 * the regions on other servers. */
static guint *count_regions(const PsReshape *run)
{
    guint *counts = g_new0(guint, run->servers->len + 1);
    for (guint i = 0; i < run->live->regions->len; i++)
        counts[find_server(run, ps_reshape_region(run, i)->server)]++;
    for (guint i = 0; i < run->servers->len; i++)
        counts[i] += ps_reshape_arrivals(run, server_name(run, i));
    return counts;
}

/* Returns the server with the fewest of the table's regions, and then of all, other than `shunned`.
 * It is the number of servers if there is none. */
static guint find_emptiest(const PsReshape *run, const guint *counts, guint shunned)
{
    guint best = run->servers->len;
    for (guint i = 0; i < run->servers->len; i++) {
        if (i == shunned)
            continue;
        if (best == run->servers->len || counts[i] < counts[best] ||
            (counts[i] == counts[best] &&
             ((const PsServer *)run->servers->pdata[i])->regions <
                 ((const PsServer *)run->servers->pdata[best])->regions))
            best = i;
    }
    return best;
}

static void send_move(PsReshape *run, guint index, guint server)
{
    const PsRegion *region = ps_reshape_region(run, index);
    PsChange move = {
        .kind = PS_CHANGE_MOVE,
        .boundary = region->start,
        .from = region->server,
        .to = (char *)server_name(run, server),
    };
    ps_reshape_send(run, move, index, 1);
}

gboolean ps_reshape_send_clearing_move(PsReshape *run, guint index, GError **error)
{
    const PsRegion *region = ps_reshape_region(run, index);
    PsRegionMemory *memory = ps_reshape_memory(run, region);
    if (run->in_transition >= run->limit)
        return TRUE;
    if (!read_servers(run, error))
        return FALSE;
    guint home = find_server(run, region->server);
    const char *place = run->placement ? g_hash_table_lookup(run->placement, region->start) : NULL;
    guint server = find_server(run, place);
    if (server == home || server == run->servers->len) {
        g_autofree guint *counts = count_regions(run);
        server = find_emptiest(run, counts, home);
    }
    if (server == run->servers->len || memory->clearing_moves >= MOST_CLEARING_MOVES) {
        run->waiting[PS_WAIT_DISCHARGER]++;
        return TRUE;
    }
    memory->clearing_moves++;
    send_move(run, index, server);
    return TRUE;
}

/* Returns a placement of the regions that the goal's splits have made. It evens out the servers'
 * counts with the fewest moves, and takes every other region first, to part neighbours. */
static GHashTable *spread_new_regions(const PsReshape *run)
{
    g_autoptr(GHashTable) made = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    for (guint i = 0; i < run->goal->changes->len; i++) {
        const PsChange *change = run->goal->changes->pdata[i];
        if (change->kind == PS_CHANGE_SPLIT)
            g_hash_table_add(made, change->boundary);
    }
    GHashTable *placement =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    g_autofree guint *counts = count_regions(run);
    guint servers = run->servers->len;
    guint regions = run->live->regions->len;
    guint fair = servers > 0 ? (regions + servers - 1) / servers : 0;
    /* Servers above their fair count give first, so that no region moves without need. */
    for (guint pass = 0; pass < 4 && servers > 0; pass++) {
        for (guint i = (pass + 1) % 2; i < regions; i += 2) {
            const PsRegion *region = ps_reshape_region(run, i);
            if (g_hash_table_contains(placement, region->start) ||
                !(g_hash_table_contains(made, region->start) ||
                  g_hash_table_contains(made, region->end)))
                continue;
            guint home = find_server(run, region->server);
            guint emptiest = find_emptiest(run, counts, servers);
            if (home < servers &&
                (counts[home] < counts[emptiest] + 2 || (pass < 2 && counts[home] <= fair)))
                continue;
            counts[home]--;
            counts[emptiest]++;
            g_hash_table_insert(placement, g_bytes_ref(region->start),
                                g_strdup(server_name(run, emptiest)));
        }
    }
    return placement;
}

static gboolean has_last_boundaries(const PsReshape *run, const PsRegion *region)
{
    guint splits_to_end = g_bytes_get_size(region->end) > 0 ? ps_keys_rank(run->splits, region->end)
                                                            : run->splits->len;
    return splits_to_end == ps_keys_rank(run->splits, region->start) &&
           !ps_keys_contain(run->merges, region->start) &&
           !ps_keys_contain(run->merges, region->end);
}

static gboolean place(PsReshape *run, guint index, const char *name, GError **error)
{
    const PsRegion *region = ps_reshape_region(run, index);
    run->misplaced++;
    if (run->in_transition >= run->limit || !ps_reshape_is_free(run, region))
        return TRUE;
    if (!read_servers(run, error))
        return FALSE;
    PsRegionMemory *memory = ps_reshape_memory(run, region);
    guint server = find_server(run, name);
    gboolean is_lost = server == run->servers->len;
    if (!is_lost && memory->placing_moves < MOST_PLACING_MOVES + memory->failures) {
        memory->placing_moves++;
        send_move(run, index, server);
        return TRUE;
    }
    if (run->goal->placement != NULL)
        return ps_fail(error, PS_ERROR_STALE,
                       is_lost ? "%s has stopped or is being drained, so the regions of %s need "
                                 "other places; run again"
                               : "the balancer or another run keeps moving a region off %s, where "
                                 "%s should have it; run again when that has ended",
                       name, run->live->name);
    /* A spread is only a courtesy, so it yields to whoever else places the region. */
    if (is_lost)
        g_clear_pointer(&run->placement, g_hash_table_unref);
    else
        g_hash_table_remove(run->placement, region->start);
    return TRUE;
}

gboolean ps_reshape_send_placing_moves(PsReshape *run, GError **error)
{
    if (run->placement == NULL) {
        run->misplaced++;
        if (run->splits->len + run->merges->len + run->jobs->len > 0)
            return TRUE;
        if (!read_servers(run, error))
            return FALSE;
        run->placement = spread_new_regions(run);
        run->misplaced--;
    }
    for (guint i = 0; i < run->live->regions->len && run->placement != NULL; i++) {
        const PsRegion *region = ps_reshape_region(run, i);
        const char *name = g_hash_table_lookup(run->placement, region->start);
        if (name != NULL && g_strcmp0(name, region->server) != 0 &&
            has_last_boundaries(run, region) && !place(run, i, name, error))
            return FALSE;
    }
    return TRUE;
}
