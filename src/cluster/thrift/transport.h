/* The ThriftTransport under our protocols. It collects a request in memory, and reads a reply from
 * a link's inbox without consuming it, so that the reply can be read twice. */
#pragma once

#include <thrift/c_glib/transport/thrift_transport.h>

#include "net/link.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThriftTransport, g_object_unref)
G_DECLARE_FINAL_TYPE(PsTransport, ps_transport, PS, TRANSPORT, ThriftTransport)

struct _PsTransport {
    ThriftTransport parent;

    char *method;
    GByteArray *request;
    GArray *value_starts; /* guint: where in `request` each string's or binary's bytes begin */

    PsLink *link;               /* borrowed */
    const PsDeadline *deadline; /* borrowed; NULL when all of the reply is in the inbox */
    gsize position;

    /* The first thing that went wrong in reading. Thrift's code drops some errors and sets others
     * twice, so it is given no GError at all. */
    GError *failure;
};

PsTransport *ps_transport_new(void);

void ps_transport_begin_request(PsTransport *transport, const char *method);
void ps_transport_begin_reply(PsTransport *transport, PsLink *link, const PsDeadline *deadline);

/* Points at the next `size` bytes, until the next read. NULL after a failure. */
const guint8 *ps_transport_take(PsTransport *transport, gsize size);

/* Records what is wrong with the reply, and returns the -1 by which Thrift's functions fail. */
gint32 ps_transport_reject(PsTransport *transport, const char *reason);
