#include "report/json-rebalance.h"

static void write_if_known(PsJson *json, const char *name, double value, gboolean is_known)
{
    if (is_known)
        ps_json_fraction(json, name, value);
    else
        ps_json_null(json, name);
}

static void write_map(PsJson *json, const char *name, const PsLoadMap *map)
{
    if (map == NULL) {
        ps_json_null(json, name);
        return;
    }
    gboolean has_load = map->server_imbalance > 0;
    ps_json_open(json, name, '{');
    write_if_known(json, "region_imbalance", map->region_imbalance, has_load);
    write_if_known(json, "server_imbalance", map->server_imbalance, has_load);
    write_if_known(json, "locality", map->locality, map->locality >= 0);
    ps_json_open(json, "regions", '[');
    for (guint i = 0; i < map->regions->len; i++) {
        const PsRegionShare *region = &g_array_index(map->regions, PsRegionShare, i);
        ps_json_open_line(json, NULL, '{');
        ps_json_key(json, "start", region->start);
        ps_json_text(json, "server", region->server);
        write_if_known(json, "share", region->share, has_load);
        ps_json_count(json, "bytes", region->bytes);
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
    ps_json_open(json, "servers", '[');
    for (guint i = 0; i < map->servers->len; i++) {
        const PsServerShare *server = &g_array_index(map->servers, PsServerShare, i);
        ps_json_open_line(json, NULL, '{');
        ps_json_text(json, "name", server->name);
        ps_json_count(json, "regions", server->regions);
        write_if_known(json, "share", server->share, has_load);
        ps_json_switch(json, "counts", server->counts);
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
    ps_json_close(json, '}');
}

void ps_json_rebalance(PsJson *json, const PsTableResult *table)
{
    const PsRebalance *rebalance = table->rebalance;
    if (rebalance == NULL)
        return;
    ps_json_open(json, "rebalance", '{');
    ps_json_text(json, "idle", rebalance->idle_reason);
    write_if_known(json, "best_server_imbalance", rebalance->best_server_imbalance,
                   rebalance->best_server_imbalance > 0);
    ps_json_count(json, "rewritten_bytes", rebalance->rewritten_bytes);
    ps_json_count(json, "moves_made", rebalance->moves);
    write_map(json, "before", rebalance->before);
    write_map(json, "planned", rebalance->planned);
    write_map(json, "after", rebalance->after);
    ps_json_close(json, '}');
}
