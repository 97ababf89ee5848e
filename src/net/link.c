#include "net/link.h"

#include "base/error.h"
#include "base/key.h"

#define LENGTH_BYTES 4

gpointer ps_link_new(gsize size, PsLink *below)
{
    PsLink *link = g_malloc0(size);
    link->below = below;
    link->inbox = g_byte_array_new();
    link->limit = PS_BRIEF_REPLY_MAX_BYTES;
    return link;
}

void ps_link_free(PsLink *link)
{
    if (link == NULL)
        return;
    if (link->clear != NULL)
        link->clear(link);
    ps_link_free(link->below);
    g_byte_array_unref(link->inbox);
    g_free(link);
}

gboolean ps_reply_fail_too_large(gsize limit, GError **error)
{
    return ps_fail(error, PS_ERROR_PROTOCOL, "it is larger than %zu MiB", limit >> 20);
}

gboolean ps_link_fill(PsLink *link, gsize size, const PsDeadline *deadline, GError **error)
{
    if (size > link->limit)
        return ps_reply_fail_too_large(link->limit, error);
    while (link->inbox->len < size)
        if (!link->receive(link, deadline, error))
            return FALSE;
    return TRUE;
}

GBytes *ps_link_take_frame(PsLink *link, guint header, const PsDeadline *deadline, GError **error)
{
    if (!ps_link_fill(link, header, deadline, error))
        return NULL;
    gsize size = ps_bytes_get_number(link->inbox->data + header - LENGTH_BYTES, LENGTH_BYTES);
    if (!ps_link_fill(link, header + size, deadline, error))
        return NULL;
    GBytes *payload = g_bytes_new(link->inbox->data + header, size);
    g_byte_array_remove_range(link->inbox, 0, header + size);
    return payload;
}

void ps_frame_append(GByteArray *out, const guint8 *payload, gsize size)
{
    guint8 length[LENGTH_BYTES];
    ps_bytes_put_number(length, LENGTH_BYTES, size);
    g_byte_array_append(out, length, LENGTH_BYTES);
    g_byte_array_append(out, payload, size);
}

gboolean ps_link_is_stale(PsLink *link)
{
    for (; link != NULL; link = link->below)
        if (link->inbox->len > 0 || (link->is_stale != NULL && link->is_stale(link)))
            return TRUE;
    return FALSE;
}

gboolean ps_wait_watched(PsSilenceWatch *watch, PsWait wait, gpointer subject,
                         const PsDeadline *deadline, GError **error)
{
    if (watch != NULL && watch->on_silence != NULL) {
        PsSilenceWatch once = *watch;
        *watch = (PsSilenceWatch){0};
        PsDeadline patience = ps_deadline_within(deadline, once.patience);
        if (!wait(subject, &patience, NULL) && ps_deadline_check(deadline, NULL) &&
            !once.on_silence(once.data, error))
            return FALSE;
    }
    return wait(subject, deadline, error);
}
