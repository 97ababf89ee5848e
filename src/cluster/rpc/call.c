#include "cluster/rpc/call.h"

#include <string.h>

#include "base/error.h"
#include "cluster/java-error.h"

static const char *method_name(const PsRpcCall *call)
{
    return ps_rpc_method_of(call->request).method->name;
}

static char *name_server(const PsRpcCall *call)
{
    const ProtobufCServiceDescriptor *service = ps_rpc_method_of(call->request).service;
    const char *role = service == &hb__master_service__descriptor        ? "the master"
                       : service == &hb__client_meta_service__descriptor ? "the server"
                                                                         : "the region server";
    return g_strdup_printf("%s at %s", role, call->server->authority);
}

gboolean ps_rpc_fail_bad_reply(const PsRpcCall *call, const char *reason, GError **error)
{
    g_autofree char *server = name_server(call);
    return ps_fail(error, PS_ERROR_PROTOCOL,
                   "%s: cannot read the reply to %s: %s; check that --server names HBase, and any "
                   "proxy in between",
                   server, method_name(call), reason);
}

gboolean ps_rpc_fail_in_call(const PsRpcCall *call, const GError *cause, GError **error)
{
    g_autofree char *server = name_server(call);
    switch (cause->code) {
    case PS_ERROR_INTERRUPTED:
        return ps_fail(error, PS_ERROR_INTERRUPTED, "%s", cause->message);
    case PS_ERROR_PROTOCOL:
        return ps_rpc_fail_bad_reply(call, cause->message, error);
    case PS_ERROR_TIMEOUT:
        return ps_fail(error, PS_ERROR_TIMEOUT,
                       "%s: %s got %s; check that HBase is up, or raise --timeout", server,
                       method_name(call), cause->message);
    case PS_ERROR_CONNECTION_LOST:
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "%s: %s during %s; a rerun is safe", server,
                       cause->message, method_name(call));
    default:
        return ps_fail(error, cause->code, "%s: %s", server, cause->message);
    }
}

gboolean ps_rpc_fail_to_connect(const PsRpcCall *call, const GError *cause, GError **error)
{
    if (!ps_error_is_retryable(cause) || ps_error_is(cause, PS_ERROR_INTERRUPTED))
        return ps_rpc_fail_in_call(call, cause, error);
    g_autofree char *server = name_server(call);
    return ps_fail(error, PS_ERROR_UNREACHABLE, "%s: %s%s", server, cause->message,
                   strchr(cause->message, ';') != NULL
                       ? ""
                       : "; check that it runs and that this machine can reach it, or pass --wait");
}

gboolean ps_rpc_fail_refused(const char *method, const char *class_name, const char *trace,
                             GError **error)
{
    class_name = class_name != NULL ? class_name : "";
    trace = trace != NULL ? trace : "";
    /* A trace starts with its class, and a procedure's message does not. */
    g_autofree char *text = g_str_has_prefix(trace, class_name)
                                ? NULL
                                : g_strdup_printf("%.200s: %.65536s", class_name, trace);
    return ps_java_error_explain(method, text != NULL ? text : trace, error);
}

gboolean ps_rpc_check(const PsRpcCall *call, GError **error)
{
    if (call->refusal == NULL)
        return TRUE;
    if (ps_rpc_is_unknown_call(call))
        return ps_fail(error, PS_ERROR_REFUSED,
                       "this version of HBase has no %s; HBase 2.2 and later have it",
                       method_name(call));
    return ps_rpc_fail_refused(method_name(call), call->refusal->exception_class_name,
                               call->refusal->stack_trace, error);
}

gboolean ps_rpc_is_refused_with(const PsRpcCall *call, const char *class_name)
{
    const char *thrown = call->refusal != NULL ? call->refusal->exception_class_name : NULL;
    const char *dot = thrown != NULL ? strrchr(thrown, '.') : NULL;
    return dot != NULL && g_str_equal(dot + 1, class_name);
}

/* The server throws with the method's name as the whole message. */
gboolean ps_rpc_is_unknown_call(const PsRpcCall *call)
{
    const char *trace = call->refusal != NULL ? call->refusal->stack_trace : NULL;
    g_autofree char *sign = g_strconcat("UnsupportedOperationException: ", method_name(call), NULL);
    return trace != NULL && strstr(trace, sign) != NULL;
}

gboolean ps_rpc_is_denied(const PsRpcCall *call)
{
    return ps_rpc_is_refused_with(call, "AccessDeniedException");
}
