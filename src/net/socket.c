/* A TCP connection with deadlines. Thrift's own socket has no timeout and no IPv6, and dies of
 * SIGPIPE. */
#include "net/socket.h"

#include "base/error.h"
#include "net/dial.h"

#define CHUNK_BYTES 16384

typedef struct {
    PsLink link;
    GSocket *socket;
    PsSilenceWatch watch; /* cleared after the first wait */
} SocketLink;

static gboolean would_block(const GError *error)
{
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
}

static gboolean send_all(PsLink *link, const PsRequest *request, const PsDeadline *deadline,
                         GError **error)
{
    GSocket *socket = ((SocketLink *)link)->socket;
    for (guint sent = 0; sent < request->bytes->len;) {
        if (!ps_deadline_wait(deadline, g_socket_get_fd(socket), G_IO_OUT, error))
            return FALSE;
        g_autoptr(GError) cause = NULL;
        gssize count = g_socket_send(socket, (const char *)request->bytes->data + sent,
                                     request->bytes->len - sent, NULL, &cause);
        if (count < 0 && !would_block(cause))
            return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the connection broke (%s)",
                           cause->message);
        sent += MAX(count, 0);
    }
    return TRUE;
}

static gboolean wait_for_input(gpointer socket, const PsDeadline *deadline, GError **error)
{
    return ps_deadline_wait(deadline, g_socket_get_fd(socket), G_IO_IN, error);
}

static gboolean receive_some(PsLink *link, const PsDeadline *deadline, GError **error)
{
    SocketLink *self = (SocketLink *)link;
    if (!ps_wait_watched(&self->watch, wait_for_input, self->socket, deadline, error))
        return FALSE;
    char chunk[CHUNK_BYTES];
    g_autoptr(GError) cause = NULL;
    gssize count = g_socket_receive(self->socket, chunk, sizeof chunk, NULL, &cause);
    if (count == 0)
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the server closed the connection");
    if (count < 0 && !would_block(cause))
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the connection broke (%s)",
                       cause->message);
    g_byte_array_append(link->inbox, (const guint8 *)chunk, MAX(count, 0));
    return TRUE;
}

static gboolean has_hung_up(PsLink *link)
{
    return g_socket_condition_check(((SocketLink *)link)->socket, G_IO_IN) != 0;
}

static void close_socket(PsLink *link)
{
    g_object_unref(((SocketLink *)link)->socket);
}

PsLink *ps_socket_link_new(const PsAddress *address, const PsWireOptions *options,
                           const PsSilenceWatch *watch, const PsDeadline *deadline, GError **error)
{
    GSocket *socket = ps_dial(address, options, deadline, error);
    if (socket == NULL)
        return NULL;

    SocketLink *self = ps_link_new(sizeof(SocketLink), NULL);
    self->link.send = send_all;
    self->link.receive = receive_some;
    self->link.is_stale = has_hung_up;
    self->link.clear = close_socket;
    self->socket = socket;
    if (watch != NULL)
        self->watch = *watch;
    return &self->link;
}
