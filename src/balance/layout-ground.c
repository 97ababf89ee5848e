#include "balance/layout-ground.h"

static int compare_by_other_tables(gconstpointer a, gconstpointer b, gpointer own)
{
    const PsServer *first = *(PsServer *const *)a;
    const PsServer *second = *(PsServer *const *)b;
    gint64 difference = (gint64)first->regions - second->regions -
                        GPOINTER_TO_INT(g_hash_table_lookup(own, first->name)) +
                        GPOINTER_TO_INT(g_hash_table_lookup(own, second->name));
    return (difference > 0) - (difference < 0);
}

/* Returns the servers, those with the fewest regions of other tables first, and fills `homes`. */
static GPtrArray *number_servers(const PsLayoutRequest *request, guint *homes)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < request->table->regions->len; i++) {
        char *name = ps_layout_request_region(request, i)->server;
        int own = GPOINTER_TO_INT(g_hash_table_lookup(numbers, name));
        g_hash_table_insert(numbers, name, GINT_TO_POINTER(own + 1));
    }
    GPtrArray *servers = g_ptr_array_new();
    g_ptr_array_extend(servers, (GPtrArray *)request->servers, NULL, NULL);
    g_ptr_array_sort_with_data(servers, compare_by_other_tables, numbers);
    g_hash_table_remove_all(numbers);
    for (guint i = 0; i < servers->len; i++)
        g_hash_table_insert(numbers, ((PsServer *)servers->pdata[i])->name,
                            GUINT_TO_POINTER(i + 1));
    for (guint i = 0; i < request->table->regions->len; i++) {
        gpointer found = g_hash_table_lookup(numbers, ps_layout_request_region(request, i)->server);
        homes[i] = found != NULL ? GPOINTER_TO_UINT(found) - 1 : PS_NO_SERVER;
    }
    return servers;
}

PsLayoutGround ps_layout_ground(const PsLayoutRequest *request)
{
    guint *homes = g_new(guint, request->table->regions->len);
    return (PsLayoutGround){
        .sites = ps_cut_sites_new(request),
        .servers = number_servers(request, homes),
        .homes = homes,
    };
}

void ps_layout_ground_clear(PsLayoutGround *ground)
{
    ps_cut_sites_free(ground->sites);
    g_ptr_array_unref(ground->servers);
    g_free(ground->homes);
}
