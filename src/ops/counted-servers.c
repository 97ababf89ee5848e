#include "ops/counted-servers.h"

#include "base/error.h"
#include "cluster/servers.h"
#include "cluster/tables.h"

#define PAUSE_FOR_MOVE (100 * G_TIME_SPAN_MILLISECOND)

GPtrArray *ps_read_counted_servers(const PsCluster *cluster, const char *table, GError **error)
{
    GPtrArray *servers = ps_cluster_read_servers(cluster, table, error);
    for (guint i = servers != NULL ? servers->len : 0; i-- > 0;) {
        const PsServer *server = servers->pdata[i];
        if (!server->in_group || server->drained)
            g_ptr_array_remove_index(servers, i);
    }
    return servers;
}

/* Returns whether every region has a server now. `later` may be NULL. */
static gboolean take_servers(GPtrArray *regions, const GPtrArray *later)
{
    g_autoptr(GPtrArray) splits = later != NULL ? ps_regions_splits(later) : NULL;
    gboolean all_placed = TRUE;
    for (guint i = 0; i < regions->len; i++) {
        PsRegion *region = regions->pdata[i];
        if (region->server == NULL && later != NULL) {
            const PsRegion *now = later->pdata[ps_keys_rank(splits, region->start)];
            region->server = g_strdup(now->server);
        }
        all_placed &= region->server != NULL;
    }
    return all_placed;
}

gboolean ps_locate_moving_regions(const PsCluster *cluster, PsLiveTable *table, GError **error)
{
    g_autoptr(PsLiveTable) later = ps_live_table_new(table->name);
    later->state = table->state;
    gint64 end = g_get_monotonic_time() + ps_cluster_patience(cluster);
    while (!take_servers(table->regions, later->regions)) {
        if (g_get_monotonic_time() > end)
            return ps_fail(error, PS_ERROR_NOT_READY,
                           "a region of %s is still between servers; run again, or pass a longer "
                           "--wait",
                           table->name);
        if (!ps_cluster_sleep(cluster, PAUSE_FOR_MOVE, error) ||
            !ps_cluster_read_tables(cluster, &later, 1, error))
            return FALSE;
    }
    return TRUE;
}
