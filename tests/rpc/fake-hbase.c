#include "fake-hbase.h"

#include <string.h>

#include "base/error.h"
#include "cluster/rpc/route.h"
#include "net/socket.h"

#define LENGTH_BYTES 4
#define SIMPLE_PREAMBLE "HBas\0\x50"
#define PREAMBLE_BYTES 6

FakeServer fake_server;

typedef struct {
    PsLink link;
    GByteArray *batch; /* the answers to one write */
    GByteArray *unsent;
    gboolean takes_calls;
    gboolean has_hung_up;
} FakeLink;

static GBytes *frame_reply(const FakeCall *call, Hb__ExceptionResponse *exception,
                           ProtobufCBinaryData message)
{
    Hb__ResponseHeader header = {PS_MESSAGE(response_header), .has_call_id = TRUE,
                                 .call_id = call->id, .exception = exception};
    g_autoptr(GByteArray) body = g_byte_array_new();
    ps_message_append_delimited(body, &header.base);
    for (gsize rest = message.len, more = 1; more; rest >>= 7) {
        more = rest > 0x7F;
        g_byte_array_append(body, &(guint8){(rest & 0x7F) | (more << 7)}, 1);
    }
    g_byte_array_append(body, message.data, message.len);
    GByteArray *frame = g_byte_array_new();
    ps_frame_append(frame, body->data, body->len);
    return g_byte_array_free_to_bytes(frame);
}

GBytes *fake_reply_with_bytes(const FakeCall *call, ProtobufCBinaryData message)
{
    return frame_reply(call, NULL, message);
}

GBytes *fake_reply(const FakeCall *call, const ProtobufCMessage *message)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    return frame_reply(call, NULL, ps_message_encode(arena, message));
}

GBytes *fake_refusal(const FakeCall *call, const char *class_name, const char *text)
{
    g_autofree char *name = g_strconcat("org.apache.hadoop.hbase.", class_name, NULL);
    g_autofree char *trace = g_strconcat(name, ": ", text, NULL);
    Hb__ExceptionResponse exception = {PS_MESSAGE(exception_response), .exception_class_name = name,
                                       .stack_trace = trace};
    return frame_reply(call, &exception, ps_field_of_text(NULL));
}

GBytes *fake_answer_basics(const FakeCall *call)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    Hb__ServerName server = {PS_MESSAGE(server_name), .host_name = "fake", .has_port = TRUE,
                             .port = 1};
    Hb__RegionInfo info = {PS_MESSAGE(region_info),
                           .table_name = ps_table_name_to_message(arena, "hbase:meta")};
    Hb__RegionLocation location = {PS_MESSAGE(region_location), .region_info = &info,
                                   .server_name = &server};
    Hb__GetActiveMasterResponse master = {PS_MESSAGE(get_active_master_response),
                                          .server_name = &server};
    Hb__GetMetaRegionLocationsResponse meta = {
        PS_MESSAGE(get_meta_region_locations_response), .n_meta_locations = 1,
        .meta_locations = ps_arena_list_of(arena, &location)};
    Hb__GetProcedureResultRequest probe = {PS_MESSAGE(get_procedure_result_request)};
    Hb__GetProcedureResultResponse not_found = {PS_MESSAGE(get_procedure_result_response)};
    if (g_str_equal(call->method, "GetActiveMaster"))
        return fake_reply(call, &master.base);
    if (g_str_equal(call->method, "GetMetaRegionLocations"))
        return fake_reply(call, &meta.base);
    if (g_str_equal(call->method, "getProcedureResult") &&
        ps_field_equal(call->request, ps_message_encode(arena, &probe.base)))
        return fake_reply(call, &not_found.base);
    return NULL;
}

static ProtobufCBinaryData take_frame(ProtobufCBinaryData *rest)
{
    ProtobufCBinaryData frame = {.len = ps_bytes_get_number(rest->data, LENGTH_BYTES),
                                 .data = rest->data + LENGTH_BYTES};
    g_assert_cmpuint(LENGTH_BYTES + frame.len, <=, rest->len);
    *rest = (ProtobufCBinaryData){.len = rest->len - LENGTH_BYTES - frame.len,
                                  .data = frame.data + frame.len};
    return frame;
}

static void answer(FakeLink *self, const FakeCall *call)
{
    g_autoptr(GBytes) bytes = self->has_hung_up ? NULL : fake_server.answer(call);
    ProtobufCBinaryData reply = ps_field_of_bytes(bytes);
    self->has_hung_up = bytes == NULL;
    if (fake_server.answers_last_first)
        g_byte_array_prepend(self->batch, reply.data, reply.len);
    else
        g_byte_array_append(self->batch, reply.data, reply.len);
}

static void answer_call(FakeLink *self, ProtobufCBinaryData frame)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    ProtobufCBinaryData encoded;
    FakeCall call;
    g_assert_true(ps_message_take_delimited(&frame, &encoded, NULL));
    g_assert_true(ps_message_take_delimited(&frame, &call.request, NULL));
    const Hb__RequestHeader *header =
        ps_message_decode(arena, &hb__request_header__descriptor, encoded, NULL);
    g_assert(header != NULL);
    call.method = header->method_name;
    call.id = header->call_id;
    answer(self, &call);
}

static gboolean take(PsLink *link, const PsRequest *request, const PsDeadline *deadline,
                     GError **error)
{
    FakeLink *self = (FakeLink *)link;
    ProtobufCBinaryData rest = {.len = request->bytes->len, .data = request->bytes->data};
    if (!self->takes_calls &&
        memcmp(rest.data, SIMPLE_PREAMBLE, MIN(rest.len, PREAMBLE_BYTES)) == 0) {
        rest = (ProtobufCBinaryData){.len = rest.len - PREAMBLE_BYTES,
                                     .data = rest.data + PREAMBLE_BYTES};
        take_frame(&rest); /* the connection's header */
        self->takes_calls = TRUE;
    }
    if (!self->takes_calls)
        answer(self, &(FakeCall){.method = FAKE_RAW, .request = rest});
    while (self->takes_calls && rest.len > 0)
        answer_call(self, take_frame(&rest));
    g_byte_array_append(self->unsent, self->batch->data, self->batch->len);
    g_byte_array_set_size(self->batch, 0);
    return ps_deadline_check(deadline, error);
}

static gboolean deliver(PsLink *link, const PsDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    GByteArray *unsent = ((FakeLink *)link)->unsent;
    if (unsent->len == 0)
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the server closed the connection");
    guint size =
        fake_server.chunk_size > 0 ? MIN(fake_server.chunk_size, unsent->len) : unsent->len;
    g_byte_array_append(link->inbox, unsent->data, size);
    g_byte_array_remove_range(unsent, 0, size);
    return TRUE;
}

static gboolean has_news(PsLink *link)
{
    return ((FakeLink *)link)->unsent->len > 0 || ((FakeLink *)link)->has_hung_up;
}

static void clear(PsLink *link)
{
    g_byte_array_unref(((FakeLink *)link)->batch);
    g_byte_array_unref(((FakeLink *)link)->unsent);
}

PsLink *ps_socket_link_new(const PsAddress *address G_GNUC_UNUSED,
                           const PsWireOptions *options G_GNUC_UNUSED,
                           const PsSilenceWatch *watch G_GNUC_UNUSED,
                           const PsDeadline *deadline G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    FakeLink *self = ps_link_new(sizeof(FakeLink), NULL);
    self->link.send = take;
    self->link.receive = deliver;
    self->link.is_stale = has_news;
    self->link.clear = clear;
    self->batch = g_byte_array_new();
    self->unsent = g_byte_array_new();
    return &self->link;
}

PsRpc *fake_client_new(const char *url, const PsWireOptions *options, GCancellable *cancellable)
{
    g_autoptr(PsQuorum) quorum = ps_quorum_parse(url, NULL);
    return ps_rpc_of(ps_direct_connection_new(quorum, options, cancellable));
}

void fake_client_free(PsRpc *rpc)
{
    rpc->base.route->free(&rpc->base);
}
