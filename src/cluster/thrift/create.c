/* Creating namespaces and tables.
 *
 * A framed gateway takes the whole frame for each split key, attribute name and attribute value in
 * it, and may store that without complaint. It copies a value properly only if the value is not in
 * the frame that holds its length. So each value starts a new frame, where the server allows a call
 * to span frames; the others get no such value from us. */
#include "base/error.h"
#include "cluster/thrift/structs.h"
#include "cluster/thrift/descriptor.h"

typedef struct {
    guint count;
    const char *empty; /* the name of one with an empty value, or NULL */
} Attributes;

gboolean ps_gateway_create_namespace(PsGateway *gateway, const char *name, GError **error)
{
    g_autoptr(HbTNamespaceDescriptor) descriptor =
        g_object_new(HB_TYPE_T_NAMESPACE_DESCRIPTOR, "name", name, NULL);
    SEND(create_namespace, gateway, descriptor);
    return ps_call_exchange(gateway, &(PsCall){PS_CALL_WRITE, T_VOID}, error) &&
           RECEIVE(create_namespace, gateway, error);
}

static void note_attribute(gpointer key, gpointer value, gpointer data)
{
    Attributes *attributes = data;
    attributes->count++;
    if (g_str_equal(key, "") || g_str_equal(value, ""))
        attributes->empty = key;
}

static Attributes survey_attributes(const HbTTableDescriptor *descriptor)
{
    Attributes attributes = {0};
    g_hash_table_foreach(descriptor->attributes, note_attribute, &attributes);
    for (guint i = 0; i < descriptor->columns->len; i++) {
        const HbTColumnFamilyDescriptor *family = descriptor->columns->pdata[i];
        g_hash_table_foreach(family->attributes, note_attribute, &attributes);
    }
    return attributes;
}

static gboolean ask_harmlessly(PsGateway *gateway, gboolean frame_each_value, GError **error)
{
    g_autoptr(HbTTableName) meta = ps_table_name_to_thrift("hbase:meta");
    SEND(table_exists, gateway, meta);
    return ps_call_exchange(
        gateway, &(PsCall){PS_CALL_READ, T_BOOL, .frame_each_value = frame_each_value}, error);
}

/* A server that does not join frames closes the connection, and so does one that is going down. The
 * same call in one frame tells them apart, and a last try rules out one that has just come back. */
static gboolean check_joins_frames(PsGateway *gateway, const char *table, GError **error)
{
    for (int round = 0; round < 2 && !gateway->joins_frames; round++) {
        g_autoptr(GError) cause = NULL;
        if (ask_harmlessly(gateway, TRUE, &cause))
            gateway->joins_frames = TRUE;
        else if (!ps_error_is(cause, PS_ERROR_CONNECTION_LOST))
            return ps_fail_with(error, &cause);
        else if (!ask_harmlessly(gateway, FALSE, error))
            return FALSE;
    }
    return gateway->joins_frames ||
           ps_fail(error, PS_ERROR_UNSAFE_GATEWAY,
                   "%s runs with -hsha, -nonblocking or -threadedselector, and would corrupt the "
                   "split keys and attributes of %s; use a gateway started with `hbase thrift2 "
                   "start -threadpool`, or feed `plan --format shell` to the HBase shell",
                   gateway->address->origin, table);
}

/* Leaves the request in the channel, and in `call` how to send it. */
static gboolean prepare_create(PsGateway *gateway, const PsSchema *schema, const GPtrArray *splits,
                               PsCall *call, GError **error)
{
    g_autoptr(HbTTableDescriptor) descriptor = ps_schema_to_thrift(schema);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    for (guint i = 0; splits != NULL && i < splits->len; i++)
        g_ptr_array_add(keys, ps_binary_from_bytes(splits->pdata[i]));

    Attributes attributes = survey_attributes(descriptor);
    gboolean at_risk =
        gateway->mode.carrier == PS_CARRIER_FRAMES && (keys->len > 0 || attributes.count > 0);
    if (at_risk && !check_joins_frames(gateway, schema->name, error))
        return FALSE;
    if (at_risk && attributes.empty != NULL)
        return ps_fail(error, PS_ERROR_UNSAFE_GATEWAY,
                       "%s is framed, and would store garbage for the empty attribute \"%s\" of "
                       "%s; leave it out, or use a gateway started without -f",
                       gateway->address->origin, attributes.empty, schema->name);

    *call = (PsCall){PS_CALL_CREATE_TABLE, T_VOID, schema->name, at_risk};
    SEND(create_table, gateway, descriptor, keys);
    return ps_channel_check_request(gateway->channel, &(PsExchange){T_VOID, at_risk}, error) ||
           ps_fail_within(error, "%s: cannot create %s: ", gateway->address->origin, schema->name);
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
