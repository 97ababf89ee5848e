/* What carries a call's bytes: a socket, frames or SASL on top of one, or HTTP.
 * After any error a link is only good for freeing. */
#pragma once

#include "net/options.h"
#include "net/waiting.h"

/* No reply, frame or HTTP body may be larger. */
#define PS_REPLY_MAX_BYTES (32U << 20)

/* For handshakes and the replies to writes, of which many can be under way at once. */
#define PS_BRIEF_REPLY_MAX_BYTES (1U << 20)

typedef struct {
    GByteArray *bytes;
    GArray *cuts; /* guint: rising offsets at which a frame ends; NULL for one frame */
} PsRequest;

typedef struct PsLink PsLink;

struct PsLink {
    gboolean (*send)(PsLink *link, const PsRequest *request, const PsDeadline *deadline,
                     GError **error);
    /* Waits for more, and appends it to `inbox`. */
    gboolean (*receive)(PsLink *link, const PsDeadline *deadline, GError **error);
    /* Whether the other side has hung up while no call was open. May be NULL. */
    gboolean (*is_stale)(PsLink *link);
    /* Frees what the kind of link has added. May be NULL. */
    void (*clear)(PsLink *link);

    PsLink *below;     /* owned; NULL at the bottom */
    GByteArray *inbox; /* received and not yet consumed */
    gsize limit;       /* of what may be waited for; that of a brief reply at first */
};

/* `size` is that of a struct which begins with a PsLink. Takes `below`. */
gpointer ps_link_new(gsize size, PsLink *below);
void ps_link_free(PsLink *link);

/* Sets PS_ERROR_PROTOCOL, and returns FALSE. */
gboolean ps_reply_fail_too_large(gsize limit, GError **error);

/* Receives until `inbox` holds at least `size` bytes. */
gboolean ps_link_fill(PsLink *link, gsize size, const PsDeadline *deadline, GError **error);

/* Consumes `header` bytes that end with a 32-bit length, and returns the payload that follows. */
GBytes *ps_link_take_frame(PsLink *link, guint header, const PsDeadline *deadline, GError **error);

/* Appends a 32-bit length and the payload. */
void ps_frame_append(GByteArray *out, const guint8 *payload, gsize size);

gboolean ps_link_is_stale(PsLink *link);

/* Called once if a new link's first answer takes longer than `patience`. Returning TRUE goes on
 * waiting. */
typedef struct {
    GTimeSpan patience;
    gboolean (*on_silence)(gpointer data, GError **error);
    gpointer data;
} PsSilenceWatch;

/* FALSE when the deadline comes first. */
typedef gboolean (*PsWait)(gpointer subject, const PsDeadline *deadline, GError **error);

/* Waits under `watch`, which may be NULL, and clears it so that it serves only once. */
gboolean ps_wait_watched(PsSilenceWatch *watch, PsWait wait, gpointer subject,
                         const PsDeadline *deadline, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsLink, ps_link_free)
