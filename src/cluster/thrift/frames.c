#include "cluster/thrift/frames.h"

static guint count_frames(const PsRequest *request)
{
    return request->cuts != NULL ? request->cuts->len + 1 : 1;
}

static guint frame_start(const PsRequest *request, guint frame)
{
    if (frame == count_frames(request))
        return request->bytes->len;
    return frame > 0 ? g_array_index(request->cuts, guint, frame - 1) : 0;
}

static guint frame_size(const PsRequest *request, guint frame)
{
    return frame_start(request, frame + 1) - frame_start(request, frame);
}

guint ps_request_largest_frame(const PsRequest *request)
{
    guint largest = 0;
    for (guint i = 0; i < count_frames(request); i++)
        largest = MAX(largest, frame_size(request, i));
    return largest;
}

static gboolean send_frames(PsLink *link, const PsRequest *request, const PsDeadline *deadline,
                            GError **error)
{
    g_autoptr(GByteArray) frames = g_byte_array_new();
    for (guint i = 0; i < count_frames(request); i++)
        ps_frame_append(frames, request->bytes->data + frame_start(request, i),
                        frame_size(request, i));
    return link->below->send(link->below, &(PsRequest){frames}, deadline, error);
}

static gboolean receive_frame(PsLink *link, const PsDeadline *deadline, GError **error)
{
    g_autoptr(GBytes) frame = ps_link_take_frame(link->below, 4, deadline, error);
    if (frame == NULL)
        return FALSE;
    g_byte_array_append(link->inbox, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame));
    return TRUE;
}

PsLink *ps_framed_link_new(PsLink *below)
{
    PsLink *link = ps_link_new(sizeof(PsLink), below);
    link->send = send_frames;
    link->receive = receive_frame;
    return link;
}
