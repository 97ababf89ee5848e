/* One connection to a gateway in one mode, opened when it is needed and dropped after any failure.
 *
 * A call has three steps: generated code writes the request into ps_channel_protocol(),
 * ps_channel_exchange() sends it and receives the reply, and generated code reads that. */
#pragma once

#include "cluster/thrift/reply.h"

typedef enum {
    PS_CARRIER_UNKNOWN,
    PS_CARRIER_SOCKET,
    PS_CARRIER_FRAMES,
    PS_CARRIER_SASL,
    PS_CARRIER_HTTP,
    PS_CARRIER_HTTPS,
} PsCarrier;

typedef struct {
    PsCarrier carrier;
    gboolean compact;
} PsMode;

typedef struct {
    ThriftType result; /* or T_VOID */
    /* In frames, start one with each string's or binary's bytes. Elsewhere it does nothing. */
    gboolean frame_each_value;
    const PsSilenceWatch *watch; /* may be NULL */
    gboolean is_brief;           /* the reply may have PS_BRIEF_REPLY_MAX_BYTES at most */
} PsExchange;

typedef struct PsChannel PsChannel;

/* `address` and `options` must outlive it. */
PsChannel *ps_channel_new(const PsAddress *address, const PsWireOptions *options, PsMode mode);
void ps_channel_free(PsChannel *channel);

ThriftProtocol *ps_channel_protocol(const PsChannel *channel);

/* The name of the call that was written last. */
const char *ps_channel_method(const PsChannel *channel);

/* Sends nothing. PS_ERROR_UNSAFE_GATEWAY if the request has a frame over the limit. */
gboolean ps_channel_check_request(const PsChannel *channel, const PsExchange *exchange,
                                  GError **error);

/* May be repeated, to send the same request again. Errors name neither the server nor the call, and
 * that of a PS_ERROR_PROTOCOL says what is wrong with "it", the reply. */
gboolean ps_channel_exchange(PsChannel *channel, const PsExchange *exchange,
                             const PsDeadline *deadline, PsReplyKind *kind, GError **error);

/* Why generated code could not read the reply. */
const char *ps_channel_damage(const PsChannel *channel);

/* After a failed exchange: whether any of the request may have reached the server. */
gboolean ps_channel_has_sent(const PsChannel *channel);

/* After a failed exchange: the carrier that the server's first bytes gave away, if any. */
PsCarrier ps_channel_overheard(const PsChannel *channel);

/* What the last SASL handshake agreed on; PS_PROTECTION_ANY before one. */
PsProtection ps_channel_protection(const PsChannel *channel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsChannel, ps_channel_free)
