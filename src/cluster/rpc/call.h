/* A call to HBase, and why it failed, as one line with the cause and the remedy. The functions
 * named ps_rpc_fail_* set `error` and return FALSE. */
#pragma once

#include "cluster/rpc/service.h"

typedef struct {
    const PsAddress *server;
    const ProtobufCMessage *request;
    gpointer data; /* the caller's */

    gint64 began;                         /* on the monotonic clock */
    gconstpointer reply;                  /* NULL if HBase refused the call */
    const Hb__ExceptionResponse *refusal; /* else NULL */
} PsRpcCall;

/* `cause` is the link's own error. In the first the call was not sent; in the second it may have
 * run. */
gboolean ps_rpc_fail_to_connect(const PsRpcCall *call, const GError *cause, GError **error);
gboolean ps_rpc_fail_in_call(const PsRpcCall *call, const GError *cause, GError **error);

/* For a reply that can be decoded but makes no sense. */
gboolean ps_rpc_fail_bad_reply(const PsRpcCall *call, const char *reason, GError **error);

/* For a Java exception from any part of a reply. Either text may be NULL. */
gboolean ps_rpc_fail_refused(const char *method, const char *class_name, const char *trace,
                             GError **error);

/* TRUE if the call has a reply. Else it sets `error` to HBase's refusal. */
gboolean ps_rpc_check(const PsRpcCall *call, GError **error);

/* Whether HBase refused the call with an exception of this class, named without its package. */
gboolean ps_rpc_is_refused_with(const PsRpcCall *call, const char *class_name);

/* Whether this version of HBase lacks the call. */
gboolean ps_rpc_is_unknown_call(const PsRpcCall *call);

/* Whether the user lacks a right that the call needs. */
gboolean ps_rpc_is_denied(const PsRpcCall *call);
