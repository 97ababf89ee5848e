#include "plan/audit-servers.h"

#include <string.h>

static int compare_servers(gconstpointer a, gconstpointer b)
{
    return strcmp(((const PsServerLoad *)a)->name, ((const PsServerLoad *)b)->name);
}

static PsServerLoad *find_or_add(GArray *servers, GHashTable *places, const char *name)
{
    if (!g_hash_table_contains(places, name)) {
        g_hash_table_insert(places, (char *)name, GUINT_TO_POINTER(servers->len));
        g_array_append_vals(servers, &(PsServerLoad){.name = name}, 1);
    }
    return &g_array_index(servers, PsServerLoad,
                          GPOINTER_TO_UINT(g_hash_table_lookup(places, name)));
}

GArray *ps_table_result_servers(const PsTableResult *table)
{
    GArray *servers = g_array_new(FALSE, FALSE, sizeof(PsServerLoad));
    if (table->live == NULL || table->live->state != PS_TABLE_ENABLED || !table->live->regions)
        return servers;
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < table->live->regions->len; i++) {
        const PsRegion *region = table->live->regions->pdata[i];
        if (region->server == NULL)
            continue;
        PsServerLoad *server = find_or_add(servers, places, region->server);
        server->regions++;
        if (table->audit != NULL && table->audit->shares != NULL)
            server->share += table->audit->shares[i];
        if (table->audit != NULL && table->audit->requests != NULL) {
            server->reads += table->audit->requests[i].reads;
            server->writes += table->audit->requests[i].writes;
        }
    }
    const GPtrArray *counted = table->audit != NULL ? table->audit->measurement->servers : NULL;
    for (guint i = 0; counted != NULL && i < counted->len; i++)
        find_or_add(servers, places, ((const PsServer *)counted->pdata[i])->name)->counts = TRUE;
    g_array_sort(servers, compare_servers);
    return servers;
}
