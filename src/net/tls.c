#include "net/tls.h"

#include <string.h>

#include "base/error.h"
#include "net/dial.h"
#include "net/tls-files.h"

#define CHUNK_BYTES 16384

typedef struct {
    PsLink link;
    GSocket *socket;
    GIOStream *stream;
    gboolean has_certificate;
    gboolean was_answered;
} TlsLink;

/* A g_atomic_rc_box, since the thread that shakes hands may outlive its caller. */
typedef struct {
    GTlsConnection *connection;
    GCancellable *abandoned;
    GTlsCertificateFlags faults;
    GError *error;
} Handshake;

static void clear_handshake(gpointer data)
{
    Handshake *handshake = data;
    g_signal_handlers_disconnect_by_data(handshake->connection, handshake);
    g_object_unref(handshake->connection);
    g_object_unref(handshake->abandoned);
    g_clear_error(&handshake->error);
}

static gboolean refuse_certificate(GTlsConnection *connection G_GNUC_UNUSED,
                                   GTlsCertificate *certificate G_GNUC_UNUSED,
                                   GTlsCertificateFlags faults, gpointer handshake)
{
    ((Handshake *)handshake)->faults = faults;
    return FALSE;
}

static void run_handshake(gpointer data)
{
    Handshake *handshake = data;
    g_tls_connection_handshake(handshake->connection, handshake->abandoned, &handshake->error);
}

static gboolean explain_certificate(GTlsCertificateFlags faults, const char *host, GError **error)
{
    if (faults & (G_TLS_CERTIFICATE_EXPIRED | G_TLS_CERTIFICATE_NOT_ACTIVATED))
        return ps_fail(error, PS_ERROR_TLS,
                       "the server's certificate has expired or is not valid yet; renew it, or "
                       "check this machine's clock");
    if (faults == G_TLS_CERTIFICATE_BAD_IDENTITY)
        return ps_fail(error, PS_ERROR_TLS,
                       "the server's certificate is for another host than %s; use the name in the "
                       "certificate, with --resolve if need be",
                       host);
    return ps_fail(error, PS_ERROR_TLS,
                   "the server's certificate is not trusted; name its authority with --ca-file");
}

/* Until its first answer a server may still turn us away: TLS 1.3 judges a client's certificate
 * after the handshake. */
static gboolean explain_break(const TlsLink *self, const GError *cause, GError **error)
{
    if (!self->was_answered && g_error_matches(cause, G_TLS_ERROR, G_TLS_ERROR_NOT_TLS))
        return ps_fail(error, PS_ERROR_TLS,
                       "the server does not speak TLS, and we do not fall back; if that is right, "
                       "drop --tls");
    gboolean is_alert =
        cause != NULL && cause->domain == G_TLS_ERROR && cause->code != G_TLS_ERROR_EOF;
    if (!self->was_answered && is_alert)
        return ps_fail(error, PS_ERROR_TLS, "the server ended the TLS session (%s); %s",
                       cause->message,
                       self->has_certificate
                           ? "it must trust the certificate in --cert-file, which by default must "
                             "also name this machine"
                           : "if it wants a client certificate, pass --cert-file and --key-file");
    if (cause == NULL || g_error_matches(cause, G_TLS_ERROR, G_TLS_ERROR_EOF))
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the server closed the connection");
    return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the connection broke (%s)", cause->message);
}

static gboolean shake_hands(TlsLink *self, const char *host, const PsDeadline *deadline,
                            GError **error)
{
    Handshake *handshake = g_atomic_rc_box_new0(Handshake);
    handshake->connection = g_object_ref(G_TLS_CONNECTION(self->stream));
    handshake->abandoned = g_cancellable_new();
    g_signal_connect(self->stream, "accept-certificate", G_CALLBACK(refuse_certificate), handshake);
    gboolean done = ps_deadline_run(deadline, run_handshake, handshake, clear_handshake, error);
    if (!done)
        g_cancellable_cancel(handshake->abandoned);
    else if (handshake->faults != 0)
        done = explain_certificate(handshake->faults, host, error);
    else if (handshake->error != NULL)
        done = explain_break(self, handshake->error, error);
    g_atomic_rc_box_release_full(handshake, clear_handshake);
    return done;
}

static gboolean would_block(const GError *error)
{
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
}

static gboolean send_all(PsLink *link, const PsRequest *request, const PsDeadline *deadline,
                         GError **error)
{
    TlsLink *self = (TlsLink *)link;
    GPollableOutputStream *out =
        G_POLLABLE_OUTPUT_STREAM(g_io_stream_get_output_stream(self->stream));
    for (guint sent = 0; sent < request->bytes->len;) {
        if (!ps_deadline_wait(deadline, g_socket_get_fd(self->socket), G_IO_OUT, error))
            return FALSE;
        g_autoptr(GError) cause = NULL;
        gssize count = g_pollable_output_stream_write_nonblocking(
            out, request->bytes->data + sent, request->bytes->len - sent, NULL, &cause);
        if (count < 0 && !would_block(cause))
            return explain_break(self, cause, error);
        sent += MAX(count, 0);
    }
    return TRUE;
}

/* Returns the count of bytes that it added to the inbox: 0 at the end, and -1 with a `cause`. */
static gssize read_now(TlsLink *self, GError **cause)
{
    guint8 chunk[CHUNK_BYTES];
    GPollableInputStream *in = G_POLLABLE_INPUT_STREAM(g_io_stream_get_input_stream(self->stream));
    gssize count = g_pollable_input_stream_read_nonblocking(in, chunk, sizeof chunk, NULL, cause);
    g_byte_array_append(self->link.inbox, chunk, MAX(count, 0));
    self->was_answered |= count > 0;
    return count;
}

static gboolean receive_some(PsLink *link, const PsDeadline *deadline, GError **error)
{
    TlsLink *self = (TlsLink *)link;
    if (!ps_deadline_check(deadline, error))
        return FALSE;
    do {
        g_autoptr(GError) cause = NULL;
        if (read_now(self, &cause) > 0)
            return TRUE;
        if (!would_block(cause))
            return explain_break(self, cause, error);
    } while (ps_deadline_wait(deadline, g_socket_get_fd(self->socket), G_IO_IN, error));
    return FALSE;
}

/* Bytes on the socket prove nothing, since they may be a session ticket. */
static gboolean has_news(PsLink *link)
{
    g_autoptr(GError) cause = NULL;
    read_now((TlsLink *)link, &cause);
    return !would_block(cause);
}

static void close_tls(PsLink *link)
{
    TlsLink *self = (TlsLink *)link;
    /* GIO's goodbye would wait, with no deadline, for a server that does not read. */
    g_socket_shutdown(self->socket, TRUE, TRUE, NULL);
    g_clear_object(&self->stream);
    g_object_unref(self->socket);
}

static gboolean begin_session(TlsLink *self, const PsAddress *address, const PsTlsFiles *files,
                              GError **error)
{
    g_autoptr(GSocketConnection) plain =
        g_socket_connection_factory_create_connection(self->socket);
    g_autoptr(GSocketConnectable) identity = g_network_address_new(address->host, address->port);
    g_autoptr(GError) cause = NULL;
    self->stream = g_tls_client_connection_new(G_IO_STREAM(plain), identity, &cause);
    if (self->stream == NULL)
        return ps_fail(error, PS_ERROR_TLS, "cannot start TLS: %s", cause->message);
    if (files->authorities != NULL)
        g_tls_connection_set_database(G_TLS_CONNECTION(self->stream), files->authorities);
    if (files->certificate != NULL)
        g_tls_connection_set_certificate(G_TLS_CONNECTION(self->stream), files->certificate);
    self->has_certificate = files->certificate != NULL;
    return TRUE;
}

PsLink *ps_tls_link_new(const PsAddress *address, const PsWireOptions *options,
                        const PsDeadline *deadline, GError **error)
{
    g_auto(PsTlsFiles) files = {0};
    GSocket *socket = ps_tls_files_load(&files, options, error)
                          ? ps_dial(address, options, deadline, error)
                          : NULL;
    if (socket == NULL)
        return NULL;
    g_autoptr(PsLink) link = ps_link_new(sizeof(TlsLink), NULL);
    link->send = send_all;
    link->receive = receive_some;
    link->is_stale = has_news;
    link->clear = close_tls;
    TlsLink *self = (TlsLink *)link;
    self->socket = socket;
    if (!begin_session(self, address, &files, error) ||
        !shake_hands(self, address->host, deadline, error))
        return NULL;
    return g_steal_pointer(&link);
}
