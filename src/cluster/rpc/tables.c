#include "cluster/rpc/tables.h"

#include <string.h>

#include "base/error.h"
#include "cluster/rpc/descriptor.h"
#include "cluster/rpc/hbase-1.h"

/* A refusal is a stack trace of a few kilobytes, and all of one round's are held together. */
#define ROUND_TABLES 1000

/* Far more than HBase can serve. They cost us more memory than their bytes on the wire suggest. */
#define MAX_FAMILIES 5000
#define MAX_VALUES 500000

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *ps_rpc_list_tables(PsConnection *connection, GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    Hb__GetTableNamesRequest request = {PS_MESSAGE(get_table_names_request)};
    const Hb__GetTableNamesResponse *reply =
        ps_rpc_call_master(ps_rpc_of(connection), &request.base, arena, error);
    if (reply == NULL)
        return NULL;
    GPtrArray *names = g_ptr_array_new_full(reply->n_table_names, g_free);
    for (gsize i = 0; i < reply->n_table_names; i++)
        g_ptr_array_add(names, ps_table_name_from_message(reply->table_names[i]));
    g_ptr_array_sort(names, compare_names);
    return names;
}

gboolean ps_rpc_describe_namespace(PsRpc *rpc, const char *name, PsArena *arena,
                                   Hb__NamespaceDescriptor **descriptor, GError **error)
{
    Hb__GetNamespaceDescriptorRequest request = {PS_MESSAGE(get_namespace_descriptor_request),
                                                 .namespacename = (char *)name};
    PsRpcCall call = {.request = &request.base};
    if (!ps_rpc_ask_master(rpc, &call, 1, arena, error))
        return FALSE;
    const Hb__GetNamespaceDescriptorResponse *reply = call.reply;
    *descriptor = reply != NULL ? reply->namespacedescriptor : NULL;
    if (reply != NULL && !ps_field_equal((*descriptor)->name, ps_field_of_text(name)))
        return ps_rpc_fail_bad_reply(&call, "it describes another namespace", error);
    return ps_rpc_is_refused_with(&call, "NamespaceNotFoundException") ||
           ps_rpc_check(&call, error);
}

gboolean ps_rpc_read_namespace(PsConnection *connection, const char *name, GTree **properties,
                               GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    Hb__NamespaceDescriptor *descriptor = NULL;
    if (!ps_rpc_describe_namespace(ps_rpc_of(connection), name, arena, &descriptor, error))
        return FALSE;
    *properties = descriptor != NULL ? ps_properties_from_message(descriptor) : NULL;
    return TRUE;
}

gboolean ps_rpc_has_namespace(PsConnection *connection, const char *name, gboolean *exists,
                              GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    Hb__ListNamespacesRequest request = {PS_MESSAGE(list_namespaces_request)};
    PsRpcCall call = {.request = &request.base};
    if (!ps_rpc_ask_master(ps_rpc_of(connection), &call, 1, arena, error))
        return FALSE;
    /* Some versions cannot list names. The other call needs more rights. */
    if (ps_rpc_is_unknown_call(&call)) {
        Hb__NamespaceDescriptor *descriptor = NULL;
        gboolean read =
            ps_rpc_describe_namespace(ps_rpc_of(connection), name, arena, &descriptor, error);
        *exists = descriptor != NULL;
        return read;
    }
    if (!ps_rpc_check(&call, error))
        return FALSE;
    const Hb__ListNamespacesResponse *reply = call.reply;
    *exists = FALSE;
    for (gsize i = 0; i < reply->n_namespacename; i++)
        *exists = *exists || g_str_equal(reply->namespacename[i], name);
    return TRUE;
}

static gboolean take_state(const PsRpcCall *call, PsLiveTable *table, GError **error)
{
    /* Up to 2.2 the master has a class of its own for that. */
    if (ps_rpc_is_refused_with(call, "TableNotFoundException") ||
        ps_rpc_is_refused_with(call, "TableStateManager$TableStateNotFoundException"))
        table->state = PS_TABLE_ABSENT;
    else if (ps_rpc_check(call, error))
        table->state = ps_table_state_from_message(
            ((const Hb__GetTableStateResponse *)call->reply)->table_state);
    else
        return FALSE;
    return TRUE;
}

static gboolean read_some_states(PsRpc *rpc, PsLiveTable *const *tables, guint count,
                                 GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    PsRpcCall *calls = ps_arena_array(arena, PsRpcCall, count);
    for (guint i = 0; i < count; i++)
        calls[i].request =
            &ps_arena_message(arena, Hb__GetTableStateRequest, PS_MESSAGE(get_table_state_request),
                              .table_name = ps_table_name_to_message(arena, tables[i]->name))
                 ->base;
    if (!ps_rpc_ask_master(rpc, calls, count, arena, error))
        return FALSE;
    for (guint i = 0; i < count; i++)
        if (!take_state(&calls[i], tables[i], error))
            return FALSE;
    return TRUE;
}

static gboolean check_size(const PsRpcCall *call, GError **error)
{
    const Hb__GetTableDescriptorsResponse *reply = call->reply;
    gsize values = 0;
    for (gsize i = 0; i < reply->n_table_schema; i++) {
        const Hb__TableSchema *table = reply->table_schema[i];
        if (table->n_column_families > MAX_FAMILIES)
            return ps_rpc_fail_bad_reply(call, "it has too many families", error);
        values += table->n_attributes + table->n_configuration;
        for (gsize j = 0; j < table->n_column_families; j++)
            values += 4 + table->column_families[j]->n_attributes +
                      table->column_families[j]->n_configuration;
    }
    return values <= MAX_VALUES || ps_rpc_fail_bad_reply(call, "it has too many values", error);
}

/* The master answers in the order of the question, and leaves out the tables that are missing. */
static gboolean take_schemas(const PsRpcCall *call, PsLiveTable *const *tables, guint count,
                             GError **error)
{
    if (!ps_rpc_check(call, error) || !check_size(call, error))
        return FALSE;
    const Hb__GetTableDescriptorsResponse *reply = call->reply;
    gsize taken = 0;
    for (guint i = 0; i < count; i++) {
        g_autofree char *next =
            taken < reply->n_table_schema
                ? ps_table_name_from_message(reply->table_schema[taken]->table_name)
                : NULL;
        if (g_strcmp0(next, tables[i]->name) == 0)
            tables[i]->schema = ps_schema_from_message(reply->table_schema[taken++]);
        else
            tables[i]->state = PS_TABLE_ABSENT;
    }
    return taken == reply->n_table_schema ||
           ps_rpc_fail_bad_reply(call, "it describes another table", error);
}

static PsRpcCall ask_for_descriptors(PsArena *arena, PsLiveTable *const *tables, guint count)
{
    Hb__GetTableDescriptorsRequest *request = ps_arena_message(
        arena, Hb__GetTableDescriptorsRequest, PS_MESSAGE(get_table_descriptors_request),
        .n_table_names = count, .table_names = ps_arena_array(arena, Hb__TableName *, count));
    for (guint i = 0; i < count; i++)
        request->table_names[i] = ps_table_name_to_message(arena, tables[i]->name);
    return (PsRpcCall){.request = &request->base};
}

static gboolean read_schemas_singly(PsRpc *rpc, PsLiveTable *const *tables, guint count,
                                    GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    PsRpcCall *calls = ps_arena_array(arena, PsRpcCall, count);
    for (guint i = 0; i < count; i++)
        calls[i] = ask_for_descriptors(arena, &tables[i], 1);
    if (!ps_rpc_ask_master(rpc, calls, count, arena, error))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        g_clear_error(&tables[i]->denial);
        if (ps_rpc_is_denied(&calls[i]))
            ps_rpc_check(&calls[i], &tables[i]->denial);
        else if (!take_schemas(&calls[i], &tables[i], 1, error))
            return FALSE;
    }
    return TRUE;
}

/* One table that the user may not describe makes the master refuse the whole list. */
static gboolean read_some_schemas(PsRpc *rpc, PsLiveTable *const *tables, guint count,
                                  GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    PsRpcCall call = ask_for_descriptors(arena, tables, count);
    if (!ps_rpc_ask_master(rpc, &call, 1, arena, error))
        return FALSE;
    return ps_rpc_is_denied(&call) ? read_schemas_singly(rpc, tables, count, error)
                                   : take_schemas(&call, tables, count, error);
}

Hb__TableSchema *ps_rpc_describe_table(PsRpc *rpc, const char *table, PsArena *arena,
                                       GError **error)
{
    g_autoptr(PsLiveTable) live = ps_live_table_new(table);
    PsRpcCall call = ask_for_descriptors(arena, &live, 1);
    if (!ps_rpc_ask_master(rpc, &call, 1, arena, error) || !take_schemas(&call, &live, 1, error))
        return NULL;
    if (live->schema == NULL)
        return ps_fail_null(error, PS_ERROR_TABLE_NOT_FOUND, "table %s does not exist", table);
    return ((const Hb__GetTableDescriptorsResponse *)call.reply)->table_schema[0];
}

typedef gboolean (*ReadSome)(PsRpc *rpc, PsLiveTable *const *tables, guint count, GError **error);

static gboolean read_in_rounds(ReadSome read, PsRpc *rpc, PsLiveTable *const *tables, guint count,
                               GError **error)
{
    for (guint first = 0; first < count; first += ROUND_TABLES)
        if (!read(rpc, tables + first, MIN(ROUND_TABLES, count - first), error))
            return FALSE;
    return TRUE;
}

gboolean ps_rpc_read_states(PsConnection *connection, PsLiveTable *const *tables, guint count,
                            GError **error)
{
    PsRpc *rpc = ps_rpc_of(connection);
    return read_in_rounds(rpc->is_hbase_1 ? ps_hbase_1_read_states : read_some_states, rpc, tables,
                          count, error);
}

gboolean ps_rpc_read_schemas(PsConnection *connection, PsLiveTable *const *tables, guint count,
                             GError **error)
{
    return read_in_rounds(read_some_schemas, ps_rpc_of(connection), tables, count, error);
}
