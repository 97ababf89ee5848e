#include "plan/rebalance-result.h"

#include <string.h>

static void clear_region(gpointer data)
{
    PsRegionShare *region = data;
    g_bytes_unref(region->start);
    g_free(region->server);
}

static void clear_server(gpointer data)
{
    g_free(((PsServerShare *)data)->name);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(((const PsServerShare *)a)->name, ((const PsServerShare *)b)->name);
}

/* `places` leads from a server's name to its position plus one. */
static PsServerShare *find_server(PsLoadMap *map, GHashTable *places, const char *name)
{
    if (!g_hash_table_contains(places, name)) {
        PsServerShare server = {.name = g_strdup(name)};
        g_array_append_val(map->servers, server);
        g_hash_table_insert(places, server.name, GUINT_TO_POINTER(map->servers->len));
    }
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
    return &g_array_index(map->servers, PsServerShare, place - 1);
}

static double find_locality(const GPtrArray *regions)
{
    double local = 0;
    double stored = 0;
    for (guint i = 0; i < regions->len; i++) {
        PsRegionLoad load = ((const PsRegion *)regions->pdata[i])->load;
        double bytes = load.known && load.files > 0 ? (double)MAX(load.stored_bytes, 1) : 0;
        local += bytes * load.locality;
        stored += bytes;
    }
    return stored > 0 ? local / stored : -1;
}

PsLoadMap *ps_load_map_new(const GPtrArray *regions, const GPtrArray *servers,
                           const PsKeyLoad *load)
{
    PsLoadMap *map = g_new(PsLoadMap, 1);
    *map = (PsLoadMap){
        .regions = g_array_new(FALSE, FALSE, sizeof(PsRegionShare)),
        .servers = g_array_new(FALSE, FALSE, sizeof(PsServerShare)),
        .locality = find_locality(regions),
    };
    g_array_set_clear_func(map->regions, clear_region);
    g_array_set_clear_func(map->servers, clear_server);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < servers->len; i++)
        find_server(map, places, ((const PsServer *)servers->pdata[i])->name)->counts = TRUE;
    for (guint i = 0; i < regions->len; i++) {
        const PsRegion *live = regions->pdata[i];
        PsRegionShare region = {
            .start = g_bytes_ref(live->start),
            .server = g_strdup(live->server),
            .bytes = live->load.stored_bytes + live->load.memstore_bytes,
        };
        if (load != NULL)
            region.share = (double)ps_key_load_between(load, live->start, live->end) /
                           (double)ps_key_load_total(load);
        g_array_append_val(map->regions, region);
        PsServerShare *server = find_server(map, places, live->server);
        server->regions++;
        server->share += region.share;
        map->region_imbalance = MAX(map->region_imbalance, region.share * regions->len);
        map->server_imbalance = MAX(map->server_imbalance, server->share * servers->len);
    }
    g_array_sort(map->servers, compare_names);
    return map;
}

void ps_load_map_free(PsLoadMap *map)
{
    if (map == NULL)
        return;
    g_array_unref(map->regions);
    g_array_unref(map->servers);
    g_free(map);
}

void ps_rebalance_free(PsRebalance *rebalance)
{
    if (rebalance == NULL)
        return;
    ps_load_map_free(rebalance->before);
    ps_load_map_free(rebalance->planned);
    ps_load_map_free(rebalance->after);
    g_free(rebalance);
}
