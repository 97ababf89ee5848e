/* A connection to one service of one HBase server. Many calls can be open at once, and their
 * replies come in any order. After any error a connection is only good for freeing. */
#pragma once

#include "cluster/rpc/message.h"
#include "net/link.h"

typedef struct {
    const ProtobufCServiceDescriptor *service;
    const ProtobufCMethodDescriptor *method;
} PsRpcMethod;

/* The call of proto/hbase.proto that takes `request`. */
PsRpcMethod ps_rpc_method_of(const ProtobufCMessage *request);

typedef struct {
    gpointer tag;                         /* as given with the request */
    gconstpointer message;                /* NULL if HBase refused the call */
    const Hb__ExceptionResponse *refusal; /* else NULL */
} PsRpcReply;

typedef struct PsService PsService;

/* Connects, with TLS and Kerberos if `options` ask for them. `options` must outlive it. */
PsService *ps_service_open(const PsAddress *server, const ProtobufCServiceDescriptor *service,
                           const PsWireOptions *options, const PsDeadline *deadline,
                           GError **error);
void ps_service_free(PsService *connection);

/* Encodes a call for the next flush. The server drops a call that waits longer than `timeout`. */
void ps_service_queue(PsService *connection, const ProtobufCMessage *request, GTimeSpan timeout,
                      gpointer tag);
gboolean ps_service_flush(PsService *connection, const PsDeadline *deadline, GError **error);

/* How many calls await their reply. */
guint ps_service_open_calls(const PsService *connection);

/* Whether a whole reply has been received and not yet taken. */
gboolean ps_service_holds_reply(const PsService *connection);

/* Whether the server has sent anything, or hung up. Does not wait. */
gboolean ps_service_has_news(PsService *connection);

/* Waits for the reply to any open call. `arena` owns it. */
gboolean ps_service_receive(PsService *connection, PsArena *arena, const PsDeadline *deadline,
                            PsRpcReply *reply, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsService, ps_service_free)
