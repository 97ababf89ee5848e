#include "cluster/thrift/call.h"

#include <string.h>

#include "base/error.h"
#include "cluster/call-log.h"
#include "cluster/java-error.h"

void ps_gateway_set_mode(PsGateway *gateway, PsMode mode)
{
    g_clear_object(&gateway->client);
    ps_channel_free(gateway->channel);
    gateway->mode = mode;
    gateway->channel = ps_channel_new(gateway->address, gateway->options, mode);
    ThriftProtocol *protocol = ps_channel_protocol(gateway->channel);
    gateway->client = g_object_new(HB_TYPE_T_H_BASE_SERVICE_CLIENT, "input_protocol", protocol,
                                   "output_protocol", protocol, NULL);
}

gboolean ps_call_reject(const PsGateway *gateway, const char *reason, GError **error)
{
    return ps_fail(error, PS_ERROR_PROTOCOL,
                   "%s: cannot read the reply to %s: %s; check that --server names HBase's Thrift2 "
                   "gateway, and any proxy in between",
                   gateway->address->origin, ps_channel_method(gateway->channel), reason);
}

gboolean ps_call_explain(const PsGateway *gateway, const GError *cause, GError **error)
{
    const char *origin = gateway->address->origin;
    const char *method = ps_channel_method(gateway->channel);
    switch (cause->code) {
    case PS_ERROR_INTERRUPTED:
        return ps_fail(error, PS_ERROR_INTERRUPTED, "%s", cause->message);
    case PS_ERROR_PROTOCOL:
        return ps_call_reject(gateway, cause->message, error);
    case PS_ERROR_TIMEOUT:
        return ps_fail(error, PS_ERROR_TIMEOUT,
                       "%s: %s got %s; check that HBase is up, or raise --timeout", origin, method,
                       cause->message);
    case PS_ERROR_CONNECTION_LOST:
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "%s: %s during %s; a rerun is safe", origin,
                       cause->message, method);
    default:
        break;
    }
    gboolean needs_remedy = cause->code == PS_ERROR_UNREACHABLE && !strchr(cause->message, ';');
    return ps_fail(error, cause->code, "%s: %s%s", origin, cause->message,
                   needs_remedy ? "; check --server, and that `hbase thrift2 start` runs there"
                                : "");
}

gboolean ps_call_send(PsGateway *gateway, const PsExchange *exchange, const PsDeadline *deadline,
                      PsReplyKind *kind, GError **error)
{
    gint64 began = g_get_monotonic_time();
    g_autoptr(GError) cause = NULL;
    ps_channel_exchange(gateway->channel, exchange, deadline, kind, &cause);
    ps_log_call(gateway->address->origin, ps_channel_method(gateway->channel), began, cause);
    return cause == NULL || ps_fail_with(error, &cause);
}

gboolean ps_call_exchange(PsGateway *gateway, const PsCall *call, GError **error)
{
    gateway->call = *call;
    PsExchange exchange = {call->result, call->frame_each_value,
                           .is_brief = call->kind != PS_CALL_READ};
    PsDeadline deadline = ps_deadline_after(gateway->timeout, gateway->cancellable);
    PsReplyKind kind = PS_REPLY_ANSWER;
    g_autoptr(GError) cause = NULL;
    if (!ps_call_send(gateway, &exchange, &deadline, &kind, &cause) && call->kind == PS_CALL_READ &&
        ps_error_is(cause, PS_ERROR_CONNECTION_LOST)) {
        g_clear_error(&cause);
        ps_call_send(gateway, &exchange, &deadline, &kind, &cause);
    }
    if (cause != NULL && ps_error_is(cause, PS_ERROR_CONNECTION_LOST) &&
        !ps_channel_has_sent(gateway->channel))
        cause->code = PS_ERROR_UNREACHABLE;
    if (cause != NULL)
        return ps_call_explain(gateway, cause, error);

    const char *origin = gateway->address->origin;
    const char *method = ps_channel_method(gateway->channel);
    if (kind == PS_REPLY_UNKNOWN_METHOD)
        return ps_fail(error, PS_ERROR_WRONG_GATEWAY,
                       "%s: the gateway has no %s; start that of HBase 2.2 or later with "
                       "`hbase thrift2 start`",
                       origin, method);
    if (kind == PS_REPLY_SERVER_FAILED)
        return ps_fail(error, PS_ERROR_REFUSED,
                       "%s: %s failed inside the gateway, which gives the reason only in its log",
                       origin, method);
    return TRUE;
}

/* The gateway drops the class of an exception that arose in its own HBase client. That a table is
 * missing, or exists, then comes as its bare name, or as "Failed 2 actions: name: 2 times". */
static gboolean says_only_table(const char *message, const char *table)
{
    if (message == NULL || table == NULL)
        return FALSE;
    const char *reason = g_str_has_prefix(message, "Failed ") ? strstr(message, ": ") : NULL;
    g_autofree char *in_batch = g_strconcat(": ", table, ": ", NULL);
    return g_str_equal(message, table) || (reason != NULL && g_str_has_prefix(reason, in_batch));
}

gboolean ps_call_finish(PsGateway *gateway, gboolean decoded, GError **error)
{
    g_autoptr(HbTIOError) refusal = g_steal_pointer(&gateway->refusal);
    if (decoded)
        return TRUE;
    if (refusal == NULL)
        return ps_call_reject(gateway, ps_channel_damage(gateway->channel), error);

    const char *table = gateway->call.table;
    if (says_only_table(refusal->message, table)) {
        if (gateway->call.kind == PS_CALL_CREATE_TABLE)
            return ps_fail(error, PS_ERROR_ALREADY_EXISTS, "table %s exists already", table);
        return ps_fail(error, PS_ERROR_TABLE_NOT_FOUND, "table %s does not exist", table);
    }
    return ps_java_error_explain(ps_channel_method(gateway->channel), refusal->message, error);
}
