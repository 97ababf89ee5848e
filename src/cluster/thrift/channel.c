#include "cluster/thrift/channel.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "cluster/thrift/frames.h"
#include "cluster/thrift/http-link.h"
#include "cluster/thrift/sasl.h"
#include "net/socket.h"

#define TLS_ALERT 0x15

struct PsChannel {
    const PsAddress *address;
    const PsWireOptions *options;
    PsMode mode;
    PsTransport *transport;
    ThriftProtocol *protocol;

    PsLink *link; /* NULL while closed */
    gboolean has_sent;
    PsCarrier overheard;
    PsProtection protection;
};

PsChannel *ps_channel_new(const PsAddress *address, const PsWireOptions *options, PsMode mode)
{
    PsChannel *channel = g_new0(PsChannel, 1);
    channel->address = address;
    channel->options = options;
    channel->mode = mode;
    channel->transport = ps_transport_new();
    channel->protocol = ps_protocol_new(channel->transport, mode.compact);
    return channel;
}

void ps_channel_free(PsChannel *channel)
{
    if (channel == NULL)
        return;
    ps_link_free(channel->link);
    g_object_unref(channel->protocol);
    g_object_unref(channel->transport);
    g_free(channel);
}

ThriftProtocol *ps_channel_protocol(const PsChannel *channel)
{
    return channel->protocol;
}

const char *ps_channel_method(const PsChannel *channel)
{
    return channel->transport->method;
}

const char *ps_channel_damage(const PsChannel *channel)
{
    const GError *failure = channel->transport->failure;
    return failure != NULL ? failure->message : "a required field is missing";
}

gboolean ps_channel_has_sent(const PsChannel *channel)
{
    return channel->has_sent;
}

PsCarrier ps_channel_overheard(const PsChannel *channel)
{
    return channel->overheard;
}

PsProtection ps_channel_protection(const PsChannel *channel)
{
    return channel->protection;
}

static gboolean is_http(const PsChannel *channel)
{
    return channel->mode.carrier == PS_CARRIER_HTTP || channel->mode.carrier == PS_CARRIER_HTTPS;
}

static PsRequest request_of(const PsChannel *channel, const PsExchange *exchange)
{
    return (PsRequest){channel->transport->request,
                       exchange->frame_each_value ? channel->transport->value_starts : NULL};
}

gboolean ps_channel_check_request(const PsChannel *channel, const PsExchange *exchange,
                                  GError **error)
{
    if (channel->mode.carrier != PS_CARRIER_FRAMES)
        return TRUE;
    PsRequest request = request_of(channel, exchange);
    guint largest = ps_request_largest_frame(&request);
    guint64 limit = channel->options->frame_limit;
    if (limit == 0)
        limit = PS_DEFAULT_FRAME_LIMIT;
    if (largest <= limit)
        return TRUE;
    g_autofree char *limit_text = ps_format_size(limit);
    return ps_fail(error, PS_ERROR_UNSAFE_GATEWAY,
                   "the request needs a frame of %u bytes, and the gateway drops one over %s; "
                   "raise its hbase.regionserver.thrift.framed.max_frame_size_in_mb and pass that "
                   "size as --frame-limit",
                   largest, limit_text);
}

static gboolean open_link(PsChannel *channel, const PsSilenceWatch *watch,
                          const PsDeadline *deadline, GError **error)
{
    if (is_http(channel)) {
        channel->link = ps_http_link_new(channel->address, channel->options, watch);
        return TRUE;
    }
    channel->link = ps_socket_link_new(channel->address, channel->options, watch, deadline, error);
    if (channel->link == NULL)
        return FALSE;
    if (channel->mode.carrier == PS_CARRIER_FRAMES)
        channel->link = ps_framed_link_new(channel->link);
    if (channel->mode.carrier != PS_CARRIER_SASL)
        return TRUE;
    return ps_sasl_sign_in(&channel->link, channel->address, channel->options, deadline,
                           &channel->protection, error);
}

/* The gateway closes idle connections. Finding that out before sending keeps a write from being in
 * doubt. */
static void drop_if_stale(PsChannel *channel)
{
    if (channel->link == NULL)
        return;
    g_byte_array_set_size(channel->link->inbox, 0);
    if (ps_link_is_stale(channel->link))
        g_clear_pointer(&channel->link, ps_link_free);
}

static gboolean send_request(PsChannel *channel, const PsExchange *exchange,
                             const PsDeadline *deadline, GError **error)
{
    g_assert(channel->link != NULL);
    for (PsLink *link = channel->link; link != NULL; link = link->below)
        link->limit = exchange->is_brief ? PS_BRIEF_REPLY_MAX_BYTES : PS_REPLY_MAX_BYTES;
    PsRequest request = request_of(channel, exchange);
    channel->has_sent = TRUE;
    return channel->link->send(channel->link, &request, deadline, error);
}

static gboolean receive_reply(PsChannel *channel, ThriftType result, const PsDeadline *deadline,
                              PsReplyKind *kind, GError **error)
{
    PsTransport *transport = channel->transport;
    ps_transport_begin_reply(transport, channel->link, deadline);
    if (!ps_reply_check(channel->protocol, result, kind))
        return ps_fail_with(error, &transport->failure);
    ps_transport_begin_reply(transport, channel->link, NULL);
    return TRUE;
}

static PsCarrier overhear(const PsChannel *channel)
{
    if (channel->link == NULL || is_http(channel))
        return PS_CARRIER_UNKNOWN;
    const PsLink *socket = channel->link->below != NULL ? channel->link->below : channel->link;
    const GByteArray *first = socket->inbox;
    if (first->len >= 4 && memcmp(first->data, "HTTP", 4) == 0)
        return PS_CARRIER_HTTP;
    if (first->len >= 2 && first->data[0] == TLS_ALERT && first->data[1] == 3)
        return PS_CARRIER_HTTPS;
    if (first->len >= 2 && ps_sasl_is_refusal(first->data[0]) && first->data[1] == 0)
        return PS_CARRIER_SASL;
    return PS_CARRIER_UNKNOWN;
}

gboolean ps_channel_exchange(PsChannel *channel, const PsExchange *exchange,
                             const PsDeadline *deadline, PsReplyKind *kind, GError **error)
{
    channel->has_sent = FALSE;
    if (!ps_channel_check_request(channel, exchange, error))
        return FALSE;
    drop_if_stale(channel);
    if ((channel->link != NULL || open_link(channel, exchange->watch, deadline, error)) &&
        send_request(channel, exchange, deadline, error) &&
        receive_reply(channel, exchange->result, deadline, kind, error))
        return TRUE;
    channel->overheard = overhear(channel);
    g_clear_pointer(&channel->link, ps_link_free);
    return FALSE;
}
