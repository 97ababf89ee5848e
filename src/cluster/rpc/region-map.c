#include "cluster/rpc/region-map.h"

#include <string.h>

#include "base/error.h"
#include "cluster/rpc/scanner.h"
#include "cluster/rpc/tables.h"

#define INFO_MARK "PBUF"

typedef struct {
    GPtrArray *locations;
    gboolean is_damaged;
} Listing;

static void free_location(gpointer data)
{
    PsLocation *location = data;
    g_bytes_unref(location->name);
    g_bytes_unref(location->start);
    g_bytes_unref(location->end);
    g_clear_pointer(&location->server, ps_address_unref);
    g_free(location);
}

GHashTable *ps_region_maps_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static ProtobufCBinaryData find_cell(const Hb__Result *row, const char *qualifier)
{
    for (gsize i = 0; i < row->n_cell; i++)
        if (ps_field_equal(row->cell[i]->qualifier, ps_field_of_text(qualifier)))
            return row->cell[i]->value;
    return ps_field_of_text(NULL);
}

static void add_location(const Hb__Result *row, gpointer data)
{
    Listing *listing = data;
    ProtobufCBinaryData cell = find_cell(row, "regioninfo");
    if (cell.len <= strlen(INFO_MARK))
        return;
    cell = (ProtobufCBinaryData){.len = cell.len - strlen(INFO_MARK),
                                 .data = cell.data + strlen(INFO_MARK)};
    g_autoptr(PsArena) arena = ps_arena_new();
    const Hb__RegionInfo *info = ps_message_decode(arena, &hb__region_info__descriptor, cell, NULL);
    listing->is_damaged = listing->is_damaged || info == NULL;
    if (info == NULL || info->split || info->replica_id != 0)
        return;

    g_autofree char *server = ps_field_to_text(find_cell(row, "server"));
    PsLocation *location = g_new(PsLocation, 1);
    *location = (PsLocation){.name = ps_field_to_bytes(row->cell[0]->row),
                             .start = ps_field_to_bytes(info->start_key),
                             .end = ps_field_to_bytes(info->end_key),
                             .server = ps_server_text_to_address(server, NULL)};
    g_ptr_array_add(listing->locations, location);
}

static GBytes *meta_key(const char *table, const char *suffix)
{
    char *key = g_strconcat(table, suffix, NULL);
    return g_bytes_new_take(key, strlen(key));
}

const GPtrArray *ps_rpc_map_table(PsRpc *rpc, const char *table, GError **error)
{
    const GPtrArray *known = g_hash_table_lookup(rpc->region_maps, table);
    if (known != NULL)
        return known;

    static const char *const qualifiers[] = {"regioninfo", "server", NULL};
    g_autoptr(PsArena) arena = ps_arena_new();
    g_autoptr(GBytes) start = meta_key(table, ",,");
    g_autoptr(GBytes) stop = meta_key(table, " ,,");
    g_autoptr(GPtrArray) locations = g_ptr_array_new_with_free_func(free_location);
    Listing listing = {.locations = locations};
    PsRegionScan scan = {.scan = ps_scan_message_new(arena, start, stop, "info", qualifiers),
                         .limit = G_MAXUINT,
                         .visit = add_location,
                         .data = &listing};
    if (!ps_rpc_scan_meta_region(rpc, &scan, 1, error))
        return NULL;
    if (listing.is_damaged) {
        rpc->base.route->reject_reply(&rpc->base, "a row of hbase:meta is damaged", error);
        return NULL;
    }
    if (locations->len == 0)
        return ps_fail_null(error, PS_ERROR_TABLE_NOT_FOUND, "table %s does not exist", table);
    g_hash_table_insert(rpc->region_maps, g_strdup(table), g_ptr_array_ref(locations));
    return locations;
}

void ps_rpc_forget_table(PsRpc *rpc, const char *table)
{
    g_hash_table_remove(rpc->region_maps, table);
}

static gboolean starts_early_enough(const PsLocation *location, GBytes *key, PsLocateSide side)
{
    if (side == PS_LOCATE_AT)
        return ps_key_compare(location->start, key) <= 0;
    return g_bytes_get_size(key) == 0 || ps_key_compare(location->start, key) < 0;
}

static gboolean ends_late_enough(const PsLocation *location, GBytes *key, PsLocateSide side)
{
    if (g_bytes_get_size(location->end) == 0)
        return TRUE;
    if (side == PS_LOCATE_AT)
        return ps_key_compare(key, location->end) < 0;
    return g_bytes_get_size(key) > 0 && ps_key_compare(key, location->end) <= 0;
}

const PsLocation *ps_rpc_locate(PsRpc *rpc, const char *table, GBytes *key, PsLocateSide side,
                                GError **error)
{
    const GPtrArray *locations = ps_rpc_map_table(rpc, table, error);
    if (locations == NULL)
        return NULL;
    g_autoptr(GBytes) empty = key == NULL ? g_bytes_new_static("", 0) : NULL;
    key = key != NULL ? key : empty;
    guint low = 0;
    for (guint high = locations->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (starts_early_enough(locations->pdata[middle], key, side))
            low = middle + 1;
        else
            high = middle;
    }
    const PsLocation *location = low > 0 ? locations->pdata[low - 1] : NULL;
    if (location != NULL && location->server != NULL && ends_late_enough(location, key, side))
        return location;
    return ps_fail_null(error, PS_ERROR_NOT_READY,
                        "a region of %s has no server, as during a split or a move; try again, and "
                        "if it lasts see the master's regions in transition",
                        table);
}

gboolean ps_rpc_fail_in_table(PsRpc *rpc, const char *table, GError **cause, GError **error)
{
    ps_rpc_forget_table(rpc, table);
    g_autoptr(PsLiveTable) live = ps_live_table_new(table);
    if (ps_error_is(*cause, PS_ERROR_NOT_READY) && ps_rpc_read_states(&rpc->base, &live, 1, NULL) &&
        live->state == PS_TABLE_DISABLED)
        return ps_fail(error, PS_ERROR_REFUSED,
                       "table %s is disabled; `enable` the table in the HBase shell", table);
    return ps_fail_with(error, cause);
}
