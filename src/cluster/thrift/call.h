/* Private to this folder: the inside of a PsGateway, and the steps of a call.
 *
 *     SEND(table_exists, gateway, name);
 *     return ps_call_exchange(gateway, &(PsCall){PS_CALL_READ, T_BOOL, table}, error) &&
 *            RECEIVE(table_exists, gateway, error, &exists);
 */
#pragma once

#include <hb_t_h_base_service.h>

#include "cluster/route.h"
#include "cluster/thrift/channel.h"

typedef enum {
    PS_CALL_READ,  /* sent once more if the connection breaks */
    PS_CALL_WRITE, /* never sent twice */
    PS_CALL_CREATE_TABLE,
} PsCallKind;

typedef struct {
    PsCallKind kind;
    ThriftType result; /* or T_VOID */
    const char *table; /* that the call is about, or NULL */
    gboolean frame_each_value;
} PsCall;

typedef struct PsGateway PsGateway;

struct PsGateway {
    PsConnection connection;
    const PsWireOptions *options;
    PsAddress *address;
    GCancellable *cancellable;
    GTimeSpan timeout;

    /* What was found out about the server. */
    PsMode mode;
    PsProtection protection;
    gboolean is_before_2_3;
    gboolean joins_frames; /* known to take a call in several frames */

    PsChannel *channel;
    HbTHBaseServiceIf *client;
    PsCall call;         /* the one under way */
    HbTIOError *refusal; /* HBase's answer to it, between RECEIVE's two halves */
};

/* Closes the connection, and speaks `mode` from now on. */
void ps_gateway_set_mode(PsGateway *gateway, PsMode mode);

/* Only writes to memory, so it cannot fail. */
#define SEND(method, gateway, ...)                                                                 \
    hb_t_h_base_service_client_send_##method((gateway)->client, ##__VA_ARGS__, NULL)

#define RECEIVE(method, gateway, error, ...)                                                       \
    ps_call_finish((gateway),                                                                      \
                   hb_t_h_base_service_client_recv_##method((gateway)->client, ##__VA_ARGS__,      \
                                                            &(gateway)->refusal, NULL),            \
                   (error))

/* ps_channel_exchange, with a line in the debug log. */
gboolean ps_call_send(PsGateway *gateway, const PsExchange *exchange, const PsDeadline *deadline,
                      PsReplyKind *kind, GError **error);

gboolean ps_call_exchange(PsGateway *gateway, const PsCall *call, GError **error);

/* `decoded` is what the generated code returned. */
gboolean ps_call_finish(PsGateway *gateway, gboolean decoded, GError **error);

/* Turns an error of the channel into one that names the gateway, the call and a remedy. */
gboolean ps_call_explain(const PsGateway *gateway, const GError *cause, GError **error);

/* For a reply that is valid Thrift and makes no sense. `reason` speaks of "it". */
gboolean ps_call_reject(const PsGateway *gateway, const char *reason, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTTableName, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTTableDescriptor, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTColumnFamilyDescriptor, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTNamespaceDescriptor, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTScan, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTPut, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTIncrement, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTResult, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HbTIOError, g_object_unref)
