#include "cluster/rpc/hbase-1.h"

#include <string.h>

#include "base/error.h"
#include "cluster/rpc/descriptor.h"

gboolean ps_hbase_1_read_states(PsRpc *rpc, PsLiveTable *const *tables, guint count, GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    PsZnode *znodes = ps_arena_array(arena, PsZnode, count);
    for (guint i = 0; i < count; i++)
        znodes[i] = (PsZnode){.question = PS_ZNODE_DATA,
                              .path = ps_znode_path(arena, "table", tables[i]->name)};
    if (!ps_registry_read_znodes(rpc->registry, &rpc->pool, znodes, count, arena, error))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        if (znodes[i].is_forbidden)
            return ps_fail(error, PS_ERROR_ACCESS_DENIED,
                           "ZooKeeper does not let everyone read %s, as HBase sets it up; correct "
                           "that znode's ACL",
                           znodes[i].path);
        /* The znode is made empty, and filled a moment later. */
        tables[i]->state = znodes[i].exists ? PS_TABLE_CHANGING : PS_TABLE_ABSENT;
        if (znodes[i].data.len == 0)
            continue;
        const Hb__TableState *state =
            ps_znode_decode(&znodes[i], &hb__table_state__descriptor, arena, error);
        if (state == NULL)
            return ps_fail_within(error, "cannot read %s in ZooKeeper: ", znodes[i].path);
        tables[i]->state = ps_table_state_from_message(state);
    }
    return TRUE;
}

/* The names of the live servers, as "host:port", and the encoded names of the regions in
 * transition. */
static GHashTable *read_status(PsRpc *rpc, GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    Hb__GetClusterStatusRequest request = {PS_MESSAGE(get_cluster_status_request)};
    const Hb__GetClusterStatusResponse *reply =
        ps_rpc_call_master(rpc, &request.base, arena, error);
    if (reply == NULL)
        return NULL;
    const Hb__ClusterStatus *status = reply->cluster_status;
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gsize i = 0; i < status->n_live_servers; i++)
        g_hash_table_add(names, ps_server_name_to_text(status->live_servers[i]->server));
    for (gsize i = 0; i < status->n_regions_in_transition; i++)
        g_hash_table_add(names, ps_field_to_text(status->regions_in_transition[i]->spec->value));
    return names;
}

static gboolean is_open(const PsMetaRow *row, GHashTable *status)
{
    ProtobufCBinaryData name = ps_field_of_bytes(row->key);
    if (name.len <= PS_ENCODED_NAME_LENGTH)
        return FALSE;
    g_autofree char *encoded_name = g_strndup(
        (const char *)name.data + name.len - PS_ENCODED_NAME_LENGTH - 1, PS_ENCODED_NAME_LENGTH);
    g_autofree char *server =
        ps_field_to_text(ps_field_of_bytes(g_hash_table_lookup(row->cells, "server")));
    return g_hash_table_contains(status, server) && !g_hash_table_contains(status, encoded_name);
}

gboolean ps_hbase_1_add_region_states(PsRpc *rpc, PsMetaScan *scans, guint count, GError **error)
{
    g_autoptr(GHashTable) status = read_status(rpc, error);
    if (status == NULL)
        return FALSE;
    for (guint i = 0; i < count; i++) {
        for (guint j = 0; j < scans[i].rows->len; j++) {
            PsMetaRow *row = scans[i].rows->pdata[j];
            const char *state = is_open(row, status) ? "OPEN" : "OFFLINE";
            if (!g_hash_table_contains(row->cells, "state"))
                g_hash_table_insert(row->cells, g_strdup("state"),
                                    g_bytes_new_static(state, strlen(state)));
        }
    }
    return TRUE;
}

gboolean ps_hbase_1_is_any_in_transition(PsRpc *rpc, const GPtrArray *regions, gboolean *is_any,
                                         GError **error)
{
    g_autoptr(GHashTable) status = read_status(rpc, error);
    *is_any = FALSE;
    for (guint i = 0; status != NULL && i < regions->len; i++)
        *is_any |=
            g_hash_table_contains(status, ((const PsRegion *)regions->pdata[i])->encoded_name);
    return status != NULL;
}
