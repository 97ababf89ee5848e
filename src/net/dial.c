/* A TCP connection with deadlines. Thrift's own socket has no timeout and no IPv6, and dies of
 * SIGPIPE. */
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "base/error.h"
#include "net/link.h"

#define CHUNK_BYTES 16384

typedef struct {
    PsLink link;
    GSocket *socket;
    PsWatch watch; /* cleared after the first wait */
} SocketLink;

typedef struct {
    char *host;
    GList *addresses; /* GInetAddress */
    GError *error;
} Lookup;

static void clear_lookup(gpointer data)
{
    Lookup *lookup = data;
    g_free(lookup->host);
    g_resolver_free_addresses(lookup->addresses);
    g_clear_error(&lookup->error);
}

static void look_up(gpointer data)
{
    Lookup *lookup = data;
    g_autoptr(GResolver) resolver = g_resolver_get_default();
    lookup->addresses = g_resolver_lookup_by_name(resolver, lookup->host, NULL, &lookup->error);
}

static GList *resolve(const char *host, const PsDeadline *deadline, GError **error)
{
    GInetAddress *literal = g_inet_address_new_from_string(host);
    if (literal != NULL)
        return g_list_append(NULL, literal);

    Lookup *lookup = g_atomic_rc_box_new0(Lookup);
    lookup->host = g_strdup(host);
    GList *addresses = NULL;
    if (ps_deadline_run(deadline, look_up, lookup, clear_lookup, error)) {
        addresses = g_steal_pointer(&lookup->addresses);
        if (addresses == NULL)
            g_propagate_error(error, g_steal_pointer(&lookup->error));
    }
    g_atomic_rc_box_release_full(lookup, clear_lookup);
    return addresses;
}

static GSocket *connect_to(GInetAddress *host, guint16 port, const PsDeadline *deadline,
                           GError **error)
{
    g_autoptr(GSocket) socket = g_socket_new(g_inet_address_get_family(host), G_SOCKET_TYPE_STREAM,
                                             G_SOCKET_PROTOCOL_TCP, error);
    if (socket == NULL)
        return NULL;
    g_socket_set_blocking(socket, FALSE);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);

    g_autoptr(GSocketAddress) peer = g_inet_socket_address_new(host, port);
    g_autoptr(GError) cause = NULL;
    if (!g_socket_connect(socket, peer, NULL, &cause) &&
        !g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_PENDING)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    if (!ps_deadline_wait(deadline, g_socket_get_fd(socket), G_IO_OUT, error) ||
        !g_socket_check_connect_result(socket, error))
        return NULL;
    return g_steal_pointer(&socket);
}

static GSocket *connect_to_any(const PsAddress *address, const PsDeadline *deadline, GError **error)
{
    g_autolist(GInetAddress) hosts = resolve(address->host, deadline, error);
    for (GList *host = hosts; host != NULL; host = host->next) {
        if (host->next == NULL)
            return connect_to(host->data, address->port, deadline, error);
        /* An address that swallows packets must leave time for the others. */
        GTimeSpan left = deadline->end - g_get_monotonic_time();
        PsDeadline share = ps_deadline_within(deadline, left / g_list_length(host));
        GSocket *socket = connect_to(host->data, address->port, &share, NULL);
        if (socket != NULL)
            return socket;
    }
    return NULL;
}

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
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the gateway closed the connection");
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

PsLink *ps_socket_link_new(const PsAddress *address, const PsWatch *watch,
                           const PsDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GSocket *socket = connect_to_any(address, deadline, &cause);
    if (socket == NULL && g_cancellable_is_cancelled(deadline->cancellable))
        return ps_fail_null(error, PS_ERROR_INTERRUPTED, "interrupted");
    if (socket == NULL)
        return ps_fail_null(error, PS_ERROR_UNREACHABLE, "cannot connect: %s",
                            cause != NULL ? cause->message : "the host has no address");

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
