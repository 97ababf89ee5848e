/* Creating namespaces and tables. */
#include "cluster/thrift/descriptor.h"
#include "cluster/thrift/frame-guard.h"
#include "cluster/thrift/gateway.h"
#include "cluster/thrift/structs.h"

gboolean ps_gateway_create_namespace(PsGateway *gateway, const char *name, GTree *properties,
                                     GError **error)
{
    g_autoptr(HbTNamespaceDescriptor) descriptor = ps_namespace_to_thrift(name, properties);
    SEND(create_namespace, gateway, descriptor);
    return ps_call_exchange(gateway, &(PsCall){PS_CALL_WRITE, T_VOID}, error) &&
           RECEIVE(create_namespace, gateway, error);
}

/* Leaves the request in the channel, and in `call` how to send it. */
static gboolean prepare_create(PsGateway *gateway, const PsSchema *schema, const GPtrArray *splits,
                               PsCall *call, GError **error)
{
    g_autoptr(HbTTableDescriptor) descriptor = ps_schema_to_thrift(schema, PS_VALUES_TYPED);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    for (guint i = 0; splits != NULL && i < splits->len; i++)
        g_ptr_array_add(keys, ps_binary_from_bytes(splits->pdata[i]));

    PsExposure exposure = ps_exposure_of_table(descriptor);
    exposure.count += keys->len;
    *call = (PsCall){.kind = PS_CALL_CREATE_TABLE, .result = T_VOID, .table = schema->name};
    if (!ps_frame_guard(gateway, exposure, call, error))
        return FALSE;
    SEND(create_table, gateway, descriptor, keys);
    return ps_frame_guard_size(gateway, call, "create", error);
}

gboolean ps_gateway_check_create(PsGateway *gateway, const PsSchema *schema,
                                 const GPtrArray *splits, GError **error)
{
    PsCall call;
    return gateway->mode.carrier != PS_CARRIER_FRAMES ||
           prepare_create(gateway, schema, splits, &call, error);
}

gboolean ps_gateway_create_table(PsGateway *gateway, const PsSchema *schema,
                                 const GPtrArray *splits, GError **error)
{
    PsCall call;
    return prepare_create(gateway, schema, splits, &call, error) &&
           ps_call_exchange(gateway, &call, error) && RECEIVE(create_table, gateway, error);
}
