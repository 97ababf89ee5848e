/* Damaged replies. Most of these crash Thrift's own protocols, or pass for a success. */
#include "expect.h"
#include "message.h"
#include "net/link.h"

#define METHOD "getTableNamesByPattern"

/* Thrift's binary types, in octal: bool 2, i32 10, string 13, struct 14, map 15, list 17. */
#define ONE_NAME "\17\0\0\14\0\0\0\1"
#define QUALIFIER "\13\0\2\0\0\0\1t"
#define COMPACT_ONE_NAME "\11\0\x1C"
#define COMPACT_QUALIFIER "\x28\1t"

typedef struct {
    const char *name;
    const PsWireOptions *mode;
    const char *body;
    gsize size;
    const char *reason;
} Damage;

static const Damage damages[] = {
    {"no-result", &binary_mode, LITERAL("\0"), "it has no result"},
    {"other-type", &binary_mode, LITERAL("\2\0\0\1\0"), "of another type"},
    {"two-results", &binary_mode, LITERAL("\17\0\0\14\0\0\0\0\14\0\1\0\0"), "two results"},
    {"trailing-bytes", &binary_mode, LITERAL(ONE_NAME QUALIFIER "\0\0x"), "more follows"},
    {"negative-length", &binary_mode, LITERAL(ONE_NAME "\13\0\2\xFF\xFF\xFF\xFF"), "out of range"},
    {"huge-length", &binary_mode, LITERAL(ONE_NAME "\13\0\2\x7F\xFF\xFF\xFF"), "fill the memory"},
    {"over-the-limit", &binary_mode, LITERAL(ONE_NAME "\13\0\2\2\0\0\0"), "larger than 32 MiB"},
    {"negative-list", &binary_mode, LITERAL("\17\0\0\14\xFF\xFF\xFF\xFF"), "not valid Thrift"},
    {"huge-list", &binary_mode, LITERAL("\17\0\0\14\x7F\xFF\xFF\xFF"), "fill the memory"},
    {"huge-map", &binary_mode, LITERAL(ONE_NAME "\15\0\11\13\13\0\1\0\0"), "too many attributes"},
    {"unknown-type", &binary_mode, LITERAL(ONE_NAME "\x63\0\11\0\0"), "not valid Thrift"},
    {"repeated-field", &binary_mode, LITERAL(ONE_NAME QUALIFIER QUALIFIER "\0\0"), "comes twice"},
    {"required-field", &binary_mode, LITERAL(ONE_NAME "\0\0"), "required field is missing"},
    {"other-elements", &binary_mode, LITERAL("\17\0\0\3\0\0\0\3\13\0\2\0"), "declared"},
    {"compact/no-result", &compact_mode, LITERAL("\0"), "it has no result"},
    {"compact/endless-length", &compact_mode, LITERAL(COMPACT_ONE_NAME "\x28\xFF\xFF\xFF\xFF\xFF"),
     "out of range"},
    {"compact/negative-length", &compact_mode, LITERAL(COMPACT_ONE_NAME "\x28\xFF\xFF\xFF\xFF\17"),
     "out of range"},
    {"compact/huge-list", &compact_mode, LITERAL("\11\0\xFC\xFF\xFF\xFF\xFF\7"), "fill the memory"},
    {"compact/unknown-type", &compact_mode, LITERAL(COMPACT_ONE_NAME "\x9F\0\0"),
     "not valid Thrift"},
    {"compact/repeated-field", &compact_mode,
     LITERAL(COMPACT_ONE_NAME COMPACT_QUALIFIER "\10\4\1t\0\0"), "comes twice"},
};

/* With a field that our IDL lacks. */
static GByteArray *good_reply(const PsWireOptions *mode)
{
    if (mode == &compact_mode)
        return message_new(mode, METHOD,
                           LITERAL(COMPACT_ONE_NAME COMPACT_QUALIFIER "\x78\2xy\0\0"));
    return message_new(mode, METHOD, LITERAL(ONE_NAME QUALIFIER "\13\0\11\0\0\0\2xy\0\0"));
}

static void expect_table(PsGateway *gateway)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = ps_gateway_list_tables(gateway, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(names->len, ==, 1);
    g_assert_cmpstr(names->pdata[0], ==, "t");
}

static void expect_failure(PsGateway *gateway, PsError code, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(ps_gateway_list_tables(gateway, &error));
    expect_error(error, code, words);
}

static void test_damage(gconstpointer data)
{
    const Damage *damage = data;
    g_autoptr(PsGateway) gateway = connect_anew(damage->mode);
    queue_reply(damage->mode, METHOD, damage->body, damage->size);
    expect_failure(gateway, PS_ERROR_PROTOCOL, damage->reason);

    message_queue(damage->mode, good_reply(damage->mode));
    expect_table(gateway);
}

static void test_byte_by_byte(gconstpointer mode)
{
    g_autoptr(PsGateway) gateway = connect_anew(mode);
    script_set_chunk_size(1);
    message_queue(mode, good_reply(mode));
    expect_table(gateway);
}

static void test_cut_at_every_byte(gconstpointer mode)
{
    g_autoptr(GByteArray) reply = good_reply(mode);
    for (guint size = 0; size < reply->len; size++) {
        g_autoptr(PsGateway) gateway = connect_anew(mode);
        script_reply_in_mode(mode, reply->data, size);
        expect_failure(gateway, PS_ERROR_CONNECTION_LOST, "closed the connection during " METHOD);
    }
}

static void test_not_thrift(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    script_reply(LITERAL("HTTP/1.1 400 Bad Request\r\n\r\n"));
    expect_failure(gateway, PS_ERROR_PROTOCOL, "it is not Thrift");
}

static void test_another_call(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    queue_reply(&binary_mode, "listNamespaces", LITERAL(ONE_NAME QUALIFIER "\0\0"));
    expect_failure(gateway, PS_ERROR_PROTOCOL, "it answers another call");
}

static void test_deep_nesting(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    GByteArray *reply = message_new(&binary_mode, METHOD, LITERAL(ONE_NAME));
    for (int depth = 0; depth < 200000; depth++)
        message_add(reply, LITERAL("\14\0\11"));
    message_queue(&binary_mode, reply);
    expect_failure(gateway, PS_ERROR_PROTOCOL, "it nests too deeply");
}

/* One byte on the wire, and hundreds in memory. */
static void test_many_empty_structs(void)
{
    const guint count = 1000000;
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    GByteArray *reply = message_new(&binary_mode, METHOD, LITERAL("\17\0\0\14"));
    g_autofree guint8 *stops = g_malloc0(count + 1);
    message_add_i32(reply, count);
    message_add(reply, stops, count + 1);
    message_queue(&binary_mode, reply);
    expect_failure(gateway, PS_ERROR_PROTOCOL, "it would fill the memory");
}

static void test_huge_frame(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&framed_mode);
    script_reply(LITERAL("\xFF\xFF\xFF\xFF"));
    expect_failure(gateway, PS_ERROR_PROTOCOL, "it is larger than 32 MiB");
}

static void test_reply_in_many_frames(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&framed_mode);
    g_autoptr(GByteArray) reply = good_reply(&framed_mode);
    g_autoptr(GByteArray) frames = g_byte_array_new();
    for (guint i = 0; i < reply->len; i++) {
        ps_frame_append(frames, NULL, 0);
        ps_frame_append(frames, reply->data + i, 1);
    }
    script_reply(frames->data, frames->len);
    expect_table(gateway);
}

static void test_application_exceptions(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    script_reply(
        LITERAL("\x80\1\0\3\0\0\0\x16" METHOD "\0\0\0\0\13\0\1\0\0\0\1x\10\0\2\0\0\0\1\0"));
    expect_failure(gateway, PS_ERROR_WRONG_GATEWAY, "the gateway has no " METHOD);
    script_reply(LITERAL("\x80\1\0\3\0\0\0\x16" METHOD "\0\0\0\0\10\0\2\0\0\0\6\0"));
    expect_failure(gateway, PS_ERROR_REFUSED, "failed inside the gateway");
}

static void test_refusal_without_text(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    queue_reply(&binary_mode, METHOD, LITERAL("\14\0\1\0\0"));
    expect_failure(gateway, PS_ERROR_REFUSED, "no reason given");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(damages); i++) {
        g_autofree char *path = g_strconcat("/damage/", damages[i].name, NULL);
        g_test_add_data_func(path, &damages[i], test_damage);
    }
    g_test_add_data_func("/byte-by-byte/binary", &binary_mode, test_byte_by_byte);
    g_test_add_data_func("/byte-by-byte/compact", &compact_mode, test_byte_by_byte);
    g_test_add_data_func("/byte-by-byte/framed", &framed_mode, test_byte_by_byte);
    g_test_add_data_func("/byte-by-byte/sasl", &sasl_mode, test_byte_by_byte);
    g_test_add_data_func("/cut/binary", &binary_mode, test_cut_at_every_byte);
    g_test_add_data_func("/cut/compact", &compact_mode, test_cut_at_every_byte);
    g_test_add_data_func("/cut/framed", &framed_mode, test_cut_at_every_byte);
    g_test_add_func("/not-thrift", test_not_thrift);
    g_test_add_func("/another-call", test_another_call);
    g_test_add_func("/deep-nesting", test_deep_nesting);
    g_test_add_func("/many-empty-structs", test_many_empty_structs);
    g_test_add_func("/huge-frame", test_huge_frame);
    g_test_add_func("/reply-in-many-frames", test_reply_in_many_frames);
    g_test_add_func("/application-exceptions", test_application_exceptions);
    g_test_add_func("/refusal-without-text", test_refusal_without_text);
    return g_test_run();
}
