#include "cluster/thrift/transport.h"

#include <string.h>

#include "base/error.h"

G_DEFINE_FINAL_TYPE(PsTransport, ps_transport, THRIFT_TYPE_TRANSPORT)

PsTransport *ps_transport_new(void)
{
    return g_object_new(ps_transport_get_type(), NULL);
}

void ps_transport_begin_request(PsTransport *transport, const char *method)
{
    g_free(transport->method);
    transport->method = g_strdup(method);
    g_byte_array_set_size(transport->request, 0);
    g_array_set_size(transport->value_starts, 0);
}

void ps_transport_begin_reply(PsTransport *transport, PsLink *link, const PsDeadline *deadline)
{
    transport->link = link;
    transport->deadline = deadline;
    transport->position = 0;
    g_clear_error(&transport->failure);
}

gint32 ps_transport_reject(PsTransport *transport, const char *reason)
{
    if (transport->failure == NULL)
        transport->failure = g_error_new_literal(PS_ERROR, PS_ERROR_PROTOCOL, reason);
    return -1;
}

const guint8 *ps_transport_take(PsTransport *transport, gsize size)
{
    gsize start = transport->position;
    if (transport->deadline == NULL && start + size > transport->link->inbox->len)
        ps_transport_reject(transport, "its types are not the declared ones");
    if (transport->failure != NULL ||
        !ps_link_fill(transport->link, start + size, transport->deadline, &transport->failure))
        return NULL;
    transport->position += size;
    return transport->link->inbox->data + start;
}

static gint32 read_all(ThriftTransport *transport, gpointer buffer, guint32 size,
                       GError **error G_GNUC_UNUSED)
{
    const guint8 *bytes = ps_transport_take((PsTransport *)transport, size);
    if (bytes == NULL)
        return -1;
    memcpy(buffer, bytes, size);
    return (gint32)size;
}

static gboolean collect(ThriftTransport *transport, gpointer buffer, guint32 size,
                        GError **error G_GNUC_UNUSED)
{
    g_byte_array_append(((PsTransport *)transport)->request, buffer, size);
    return TRUE;
}

static gboolean do_nothing(ThriftTransport *transport G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

/* Thrift's estimate overflows, and counts a struct as nothing. protocol.c keeps its own. */
static gboolean allow_any_size(ThriftTransport *transport G_GNUC_UNUSED, glong size G_GNUC_UNUSED,
                               GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

static void finalize(GObject *object)
{
    PsTransport *transport = PS_TRANSPORT(object);
    g_free(transport->method);
    g_byte_array_unref(transport->request);
    g_array_unref(transport->value_starts);
    g_clear_error(&transport->failure);
    G_OBJECT_CLASS(ps_transport_parent_class)->finalize(object);
}

static void ps_transport_init(PsTransport *self)
{
    self->request = g_byte_array_new();
    self->value_starts = g_array_new(FALSE, FALSE, sizeof(guint));
}

static void ps_transport_class_init(PsTransportClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = finalize;
    ThriftTransportClass *transport = THRIFT_TRANSPORT_CLASS(klass);
    transport->read = read_all;
    transport->read_all = read_all;
    transport->read_end = do_nothing;
    transport->write = collect;
    transport->write_end = do_nothing;
    transport->flush = do_nothing;
    transport->checkReadBytesAvailable = allow_any_size;
}
