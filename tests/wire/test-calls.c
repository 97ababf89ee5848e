/* What is sent again and what is not, and replies that are valid Thrift and make no sense. */
#include "cluster/thrift/rows.h"
#include "expect.h"
#include "message.h"

#define YES "\2\0\0\1\0"
#define NO "\2\0\0\0\0"

static const PsColumn column = {"t", "f", "q"};

static PsTableState state_of(PsGateway *gateway)
{
    g_autoptr(GError) error = NULL;
    PsTableState state = PS_TABLE_ABSENT;
    ps_gateway_table_state(gateway, "t", &state, &error);
    g_assert_no_error(error);
    return state;
}

static gboolean create_table(PsGateway *gateway, GError **error)
{
    g_autoptr(PsSchema) schema = ps_schema_new("t");
    ps_schema_add_family(schema, "f");
    return ps_gateway_create_table(gateway, schema, NULL, error);
}

static gboolean create_namespace(PsGateway *gateway, GError **error)
{
    return ps_gateway_create_namespace(gateway, "n", NULL, error);
}

static gboolean increment(PsGateway *gateway, GError **error)
{
    g_autoptr(GBytes) row = g_bytes_new("r", 1);
    gint64 counter = 0;
    return ps_gateway_increment(gateway, &column, row, 1, &counter, error);
}

static gboolean check_and_put(PsGateway *gateway, GError **error)
{
    g_autoptr(GBytes) row = g_bytes_new("r", 1);
    gboolean stored = FALSE;
    return ps_gateway_check_and_put(gateway, &column, row, NULL, row, &stored, error);
}

static void test_a_read_is_sent_twice_at_most(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    script_reply(NULL, 0);
    queue_reply(&binary_mode, "isTableEnabled", LITERAL(YES));
    g_assert_cmpint(state_of(gateway), ==, PS_TABLE_ENABLED);
    g_assert_cmpuint(script_sent()->len, ==, 2);
    g_assert_true(g_bytes_equal(script_sent()->pdata[0], script_sent()->pdata[1]));

    g_autoptr(GError) error = NULL;
    g_assert_null(ps_gateway_list_tables(gateway, &error));
    expect_error(error, PS_ERROR_CONNECTION_LOST, "a rerun is safe");
    g_assert_cmpuint(script_sent()->len, ==, 4);
}

static void test_a_write_is_sent_once(void)
{
    gboolean (*const writes[])(PsGateway *, GError **) = {create_table, create_namespace, increment,
                                                          check_and_put};
    for (gsize i = 0; i < G_N_ELEMENTS(writes); i++) {
        g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
        g_autoptr(GError) error = NULL;
        g_assert_false(writes[i](gateway, &error));
        expect_error(error, PS_ERROR_CONNECTION_LOST, "closed the connection");
        g_assert_cmpuint(script_sent()->len, ==, 1);
    }
}

/* Else the leftover would be taken for the reply to the next call. */
static void test_a_connection_with_leftovers_is_replaced(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    GByteArray *twice = message_new(&binary_mode, "isTableEnabled", LITERAL(YES));
    g_autoptr(GByteArray) again = message_new(&binary_mode, "isTableEnabled", LITERAL(YES));
    script_set_chunk_size(twice->len);
    message_add(twice, again->data, again->len);
    message_queue(&binary_mode, twice);
    queue_refusal("isTableEnabled", "t");

    g_assert_cmpint(state_of(gateway), ==, PS_TABLE_ENABLED);
    g_assert_cmpint(state_of(gateway), ==, PS_TABLE_ABSENT);
    g_assert_cmpuint(script_count_connections(), ==, 2);
}

static void test_neither_enabled_nor_disabled(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    queue_reply(&binary_mode, "isTableEnabled", LITERAL(NO));
    queue_reply(&binary_mode, "isTableDisabled", LITERAL(NO));
    g_assert_cmpint(state_of(gateway), ==, PS_TABLE_CHANGING);
    queue_reply(&binary_mode, "isTableEnabled", LITERAL(NO));
    queue_reply(&binary_mode, "isTableDisabled", LITERAL(YES));
    g_assert_cmpint(state_of(gateway), ==, PS_TABLE_DISABLED);
}

static void test_a_bare_table_name(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    g_autoptr(GError) error = NULL;
    queue_refusal("createTable", "t");
    g_assert_false(create_table(gateway, &error));
    expect_error(error, PS_ERROR_ALREADY_EXISTS, "table t exists already");
    queue_refusal("increment", "t");
    g_assert_false(increment(gateway, &error));
    expect_error(error, PS_ERROR_TABLE_NOT_FOUND, "table t does not exist");
    queue_refusal("increment", "Failed 2 actions: t: 2 times");
    g_assert_false(increment(gateway, &error));
    expect_error(error, PS_ERROR_TABLE_NOT_FOUND, "table t does not exist");
}

static void test_the_reply_to_a_write_is_brief(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    g_autoptr(GError) error = NULL;
    g_autofree char *trace = g_strnfill(1 << 20, 'x');
    queue_refusal("createTable", trace);
    g_assert_false(create_table(gateway, &error));
    expect_error(error, PS_ERROR_PROTOCOL, "it is larger than 1 MiB");
}

static void test_an_increment_without_a_counter(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    g_autoptr(GError) error = NULL;
    queue_reply(&binary_mode, "increment", LITERAL("\14\0\0\17\0\2\14\0\0\0\0\0\0"));
    g_assert_false(increment(gateway, &error));
    expect_error(error, PS_ERROR_PROTOCOL, "it holds no counter");
}

static void test_too_few_rows(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) rows = ps_keys_new();
    g_ptr_array_add(rows, g_bytes_new("r", 1));
    queue_reply(&binary_mode, "getMultiple", LITERAL("\17\0\0\14\0\0\0\0\0"));
    g_assert_null(ps_gateway_get(gateway, &column, rows, &error));
    expect_error(error, PS_ERROR_PROTOCOL, "not what we asked for");
}

static GByteArray *begin_descriptor(const char *table)
{
    GByteArray *reply =
        message_new(&binary_mode, "getTableDescriptor", LITERAL("\14\0\0\14\0\1\13\0\2"));
    message_add_binary(reply, table, strlen(table));
    message_add(reply, LITERAL("\0"));
    return reply;
}

static void test_another_table(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    g_autoptr(GError) error = NULL;
    GByteArray *reply = begin_descriptor("other");
    message_add(reply, LITERAL("\0\0"));
    message_queue(&binary_mode, reply);
    g_assert_null(ps_gateway_read_schema(gateway, "t", &error));
    expect_error(error, PS_ERROR_PROTOCOL, "it describes another table");
}

/* With HBase's own IDL, the generated code loses some. */
static void test_every_attribute_is_read(void)
{
    const guint count = 2000;
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    GByteArray *reply = begin_descriptor("t");
    message_add(reply, LITERAL("\15\0\3\13\13"));
    message_add_i32(reply, count);
    for (guint i = 0; i < count; i++) {
        g_autofree char *key = g_strdup_printf("key%u", i);
        message_add_binary(reply, key, strlen(key));
        message_add_binary(reply, key, i % 2 == 0 ? strlen(key) : 0);
    }
    message_add(reply, LITERAL("\0\0"));
    message_queue(&binary_mode, reply);

    g_autoptr(PsSchema) schema = ps_gateway_read_schema(gateway, "t", NULL);
    g_assert_nonnull(schema);
    for (guint i = 0; i < count; i++) {
        g_autofree char *key = g_strdup_printf("key%u", i);
        g_assert_cmpstr(g_tree_lookup(schema->values, key), ==, i % 2 == 0 ? key : "");
    }
}

/* The gateway's enum has no such codec, so its typed field says NONE. A typed field without an
 * attribute is the gateway's default, and is not stored. */
static void test_an_attribute_wins_over_its_field(void)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    GByteArray *reply = begin_descriptor("t");
    message_add(reply, LITERAL("\17\0\2\14\0\0\0\1\13\0\1\0\0\0\1f\15\0\2\13\13\0\0\0\1"));
    message_add_binary(reply, LITERAL("COMPRESSION"));
    message_add_binary(reply, LITERAL("BROTLI"));
    message_add(reply, LITERAL("\10\0\6\0\0\0\2\10\0\15\0\0\0\x3C\0\0\0"));
    message_queue(&binary_mode, reply);

    g_autoptr(PsSchema) schema = ps_gateway_read_schema(gateway, "t", NULL);
    g_assert_nonnull(schema);
    const PsFamily *family = ps_schema_find_family(schema, "f");
    g_assert_cmpstr(g_tree_lookup(family->values, "COMPRESSION"), ==, "BROTLI");
    g_assert_cmpstr(g_tree_lookup(family->values, "TTL"), ==, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/a-read-is-sent-twice-at-most", test_a_read_is_sent_twice_at_most);
    g_test_add_func("/a-write-is-sent-once", test_a_write_is_sent_once);
    g_test_add_func("/leftovers", test_a_connection_with_leftovers_is_replaced);
    g_test_add_func("/neither-enabled-nor-disabled", test_neither_enabled_nor_disabled);
    g_test_add_func("/a-bare-table-name", test_a_bare_table_name);
    g_test_add_func("/the-reply-to-a-write-is-brief", test_the_reply_to_a_write_is_brief);
    g_test_add_func("/an-increment-without-a-counter", test_an_increment_without_a_counter);
    g_test_add_func("/too-few-rows", test_too_few_rows);
    g_test_add_func("/another-table", test_another_table);
    g_test_add_func("/every-attribute-is-read", test_every_attribute_is_read);
    g_test_add_func("/an-attribute-wins-over-its-field", test_an_attribute_wins_over_its_field);
    return g_test_run();
}
