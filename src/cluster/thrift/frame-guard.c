#include "cluster/thrift/frame-guard.h"

#include "base/error.h"
#include "cluster/thrift/descriptor.h"

static void note_attribute(gpointer key, gpointer value, gpointer data)
{
    PsExposure *exposure = data;
    exposure->count++;
    if (g_str_equal(key, "") || g_str_equal(value, ""))
        exposure->empty = key;
}

PsExposure ps_exposure_of_family(const HbTColumnFamilyDescriptor *family)
{
    PsExposure exposure = {0};
    g_hash_table_foreach(family->attributes, note_attribute, &exposure);
    return exposure;
}

PsExposure ps_exposure_of_table(const HbTTableDescriptor *table)
{
    PsExposure exposure = {0};
    g_hash_table_foreach(table->attributes, note_attribute, &exposure);
    for (guint i = 0; i < table->columns->len; i++) {
        const HbTColumnFamilyDescriptor *family = table->columns->pdata[i];
        g_hash_table_foreach(family->attributes, note_attribute, &exposure);
    }
    return exposure;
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
           ps_fail(
               error, PS_ERROR_UNSAFE_GATEWAY,
               "%s runs with -hsha, -nonblocking or -threadedselector, and would corrupt the "
               "split keys and attributes of %s; use no gateway, with --server hbase+zk://HOSTS, "
               "or one started with `hbase thrift2 start -threadpool -p PORT --infoport -1`, or "
               "feed what --format shell prints to the HBase shell",
               gateway->address->origin, table);
}

gboolean ps_frame_guard(PsGateway *gateway, PsExposure exposure, PsCall *call, GError **error)
{
    call->frame_each_value = gateway->mode.carrier == PS_CARRIER_FRAMES && exposure.count > 0;
    if (!call->frame_each_value)
        return TRUE;
    if (!check_joins_frames(gateway, call->table, error))
        return FALSE;
    return exposure.empty == NULL ||
           ps_fail(error, PS_ERROR_UNSAFE_GATEWAY,
                   "%s is framed, and would store garbage for the empty attribute \"%s\" of "
                   "%s; leave it out, or use a gateway started without -f",
                   gateway->address->origin, exposure.empty, call->table);
}

gboolean ps_frame_guard_size(const PsGateway *gateway, const PsCall *call, const char *verb,
                             GError **error)
{
    PsExchange exchange = {.result = T_VOID, .frame_each_value = call->frame_each_value};
    return ps_channel_check_request(gateway->channel, &exchange, error) ||
           ps_fail_within(error, "%s: cannot %s %s: ", gateway->address->origin, verb, call->table);
}
