#include "script.h"

#include "base/error.h"
#include "cluster/thrift/route.h"
#include "net/link.h"
#include "net/socket.h"

typedef struct {
    PsLink link;
    GBytes *reply; /* the one under way */
    gsize delivered;
    gboolean owes_reply;
} ScriptedLink;

static GQueue replies = G_QUEUE_INIT;
static GPtrArray *sent;
static gsize chunk_size = G_MAXSIZE;
static guint connections;

void script_reset(void)
{
    g_queue_clear_full(&replies, (GDestroyNotify)g_bytes_unref);
    g_clear_pointer(&sent, g_ptr_array_unref);
    chunk_size = G_MAXSIZE;
    connections = 0;
}

void script_reply(const void *bytes, gsize size)
{
    g_queue_push_tail(&replies, g_bytes_new(bytes, size));
}

void script_set_chunk_size(gsize size)
{
    chunk_size = size;
}

GPtrArray *script_sent(void)
{
    if (sent == NULL)
        sent = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return sent;
}

guint script_count_connections(void)
{
    return connections;
}

static gsize count_undelivered(const ScriptedLink *self)
{
    return self->reply != NULL ? g_bytes_get_size(self->reply) - self->delivered : 0;
}

static gboolean record(PsLink *link, const PsRequest *request,
                       const PsDeadline *deadline G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_ptr_array_add(script_sent(), g_bytes_new(request->bytes->data, request->bytes->len));
    ((ScriptedLink *)link)->owes_reply = TRUE;
    return TRUE;
}

static gboolean deliver(PsLink *link, const PsDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    ScriptedLink *self = (ScriptedLink *)link;
    if (self->owes_reply && count_undelivered(self) == 0) {
        g_bytes_unref(self->reply);
        self->reply = g_queue_pop_head(&replies);
        self->delivered = 0;
        self->owes_reply = FALSE;
    }
    gsize size = MIN(count_undelivered(self), chunk_size);
    if (size == 0)
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the server closed the connection");
    const guint8 *bytes = g_bytes_get_data(self->reply, NULL);
    g_byte_array_append(link->inbox, bytes + self->delivered, size);
    self->delivered += size;
    return TRUE;
}

static gboolean has_more(PsLink *link)
{
    return count_undelivered((ScriptedLink *)link) > 0;
}

static void clear(PsLink *link)
{
    g_bytes_unref(((ScriptedLink *)link)->reply);
}

PsLink *ps_socket_link_new(const PsAddress *address G_GNUC_UNUSED,
                           const PsWireOptions *options G_GNUC_UNUSED,
                           const PsSilenceWatch *watch G_GNUC_UNUSED,
                           const PsDeadline *deadline G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    PsLink *link = ps_link_new(sizeof(ScriptedLink), NULL);
    link->send = record;
    link->receive = deliver;
    link->is_stale = has_more;
    link->clear = clear;
    connections++;
    return link;
}

void script_reply_in_mode(const PsWireOptions *options, const void *message, gsize size)
{
    g_autoptr(GByteArray) carried = g_byte_array_new();
    if (options->framing == PS_FRAMING_FRAMED || options->kerberos)
        ps_frame_append(carried, message, size);
    else
        g_byte_array_append(carried, message, size);
    script_reply(carried->data, carried->len);
}

PsGateway *script_connect(const PsWireOptions *options)
{
    if (options->kerberos) {
        script_reply(LITERAL("\2\0\0\0\1T"));
        script_reply(LITERAL("\2\0\0\0\4\7\1\0\0"));
        script_reply(LITERAL("\5\0\0\0\0"));
    }
    if (options->protocol == PS_PROTOCOL_COMPACT)
        script_reply_in_mode(options, LITERAL("\x82\x41\0\x13getThriftServerType\5\0\4\0"));
    else
        script_reply_in_mode(
            options, LITERAL("\x80\1\0\2\0\0\0\x13getThriftServerType\0\0\0\0\10\0\0\0\0\0\2\0"));
    g_autoptr(GError) error = NULL;
    PsGateway *gateway = (PsGateway *)ps_thrift_connection_new(options, NULL, &error);
    if (gateway != NULL)
        ps_gateway_connect(gateway, &error);
    g_assert_no_error(error);
    return gateway;
}
