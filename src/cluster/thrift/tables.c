/* Reading what tables and namespaces there are. */
#include <string.h>

#include "base/error.h"
#include "cluster/java-error.h"
#include "cluster/thrift/descriptor.h"
#include "cluster/thrift/gateway.h"

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *ps_gateway_list_tables(PsGateway *gateway, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_object_unref);
    SEND(get_table_names_by_pattern, gateway, ".*", FALSE);
    if (!ps_call_exchange(gateway, &(PsCall){PS_CALL_READ, T_LIST}, error) ||
        !RECEIVE(get_table_names_by_pattern, gateway, error, &found))
        return NULL;
    GPtrArray *names = g_ptr_array_new_full(found->len, g_free);
    for (guint i = 0; i < found->len; i++)
        g_ptr_array_add(names, ps_table_name_from_thrift(found->pdata[i]));
    g_ptr_array_sort(names, compare_names);
    return names;
}

gboolean ps_gateway_read_namespace(PsGateway *gateway, const char *name, GTree **properties,
                                   GError **error)
{
    g_autoptr(HbTNamespaceDescriptor) found = g_object_new(HB_TYPE_T_NAMESPACE_DESCRIPTOR, NULL);
    g_autoptr(GError) cause = NULL;
    *properties = NULL;
    SEND(get_namespace_descriptor, gateway, name);
    if (!ps_call_exchange(gateway, &(PsCall){PS_CALL_READ, T_STRUCT}, &cause) ||
        !RECEIVE(get_namespace_descriptor, gateway, &cause, &found))
        return ps_java_error_is_missing_namespace(cause) || ps_fail_with(error, &cause);
    if (g_strcmp0(found->name, name) != 0)
        return ps_call_reject(gateway, "it describes another namespace", error);
    *properties = ps_namespace_from_thrift(found);
    return TRUE;
}

static gboolean find_in_list(PsGateway *gateway, const char *name, gboolean *exists, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    SEND(list_namespaces, gateway);
    if (!ps_call_exchange(gateway, &(PsCall){PS_CALL_READ, T_LIST}, error) ||
        !RECEIVE(list_namespaces, gateway, error, &names))
        return FALSE;
    *exists = g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
    return TRUE;
}

/* Neither gateways nor masters can list names before HBase 2.3. The other call needs more rights.
 */
gboolean ps_gateway_has_namespace(PsGateway *gateway, const char *name, gboolean *exists,
                                  GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!gateway->is_before_2_3 && find_in_list(gateway, name, exists, &cause))
        return TRUE;
    if (cause != NULL && !ps_error_is(cause, PS_ERROR_REFUSED))
        return ps_fail_with(error, &cause);
    g_autoptr(GTree) properties = NULL;
    if (!ps_gateway_read_namespace(gateway, name, &properties, error))
        return FALSE;
    *exists = properties != NULL;
    return TRUE;
}

static gboolean read_state(PsGateway *gateway, const char *table, PsTableState *state,
                           GError **error)
{
    g_autoptr(HbTTableName) name = ps_table_name_to_thrift(table);
    PsCall call = {PS_CALL_READ, T_BOOL, table};
    gboolean enabled = FALSE;
    SEND(is_table_enabled, gateway, name);
    if (!ps_call_exchange(gateway, &call, error) ||
        !RECEIVE(is_table_enabled, gateway, error, &enabled))
        return FALSE;
    *state = PS_TABLE_ENABLED;
    if (enabled)
        return TRUE;

    gboolean disabled = FALSE;
    SEND(is_table_disabled, gateway, name);
    if (!ps_call_exchange(gateway, &call, error) ||
        !RECEIVE(is_table_disabled, gateway, error, &disabled))
        return FALSE;
    *state = disabled ? PS_TABLE_DISABLED : PS_TABLE_CHANGING;
    return TRUE;
}

gboolean ps_gateway_table_state(PsGateway *gateway, const char *table, PsTableState *state,
                                GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (read_state(gateway, ps_table_name_canonical(table), state, &cause))
        return TRUE;
    if (!ps_error_is(cause, PS_ERROR_TABLE_NOT_FOUND))
        return ps_fail_with(error, &cause);
    *state = PS_TABLE_ABSENT;
    return TRUE;
}

static gboolean check_descriptor(const PsGateway *gateway, const HbTTableDescriptor *descriptor,
                                 const char *table, GError **error)
{
    g_autofree char *name = ps_table_name_from_thrift(descriptor->tableName);
    if (!g_str_equal(name, table))
        return ps_call_reject(gateway, "it describes another table", error);
    return descriptor->columns->len <= PS_MAX_LIVE_FAMILIES ||
           ps_call_reject(gateway, "it has too many families", error);
}

PsSchema *ps_gateway_read_schema(PsGateway *gateway, const char *table, GError **error)
{
    table = ps_table_name_canonical(table);
    g_autoptr(HbTTableName) name = ps_table_name_to_thrift(table);
    g_autoptr(HbTTableDescriptor) descriptor = g_object_new(HB_TYPE_T_TABLE_DESCRIPTOR, NULL);
    SEND(get_table_descriptor, gateway, name);
    if (!ps_call_exchange(gateway, &(PsCall){PS_CALL_READ, T_STRUCT, table}, error) ||
        !RECEIVE(get_table_descriptor, gateway, error, &descriptor) ||
        !check_descriptor(gateway, descriptor, table, error))
        return NULL;
    return ps_schema_from_thrift(descriptor);
}
