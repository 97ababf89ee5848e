/* Listings of hbase:meta in the states that a real cluster shows only for moments. */
#include "cluster/meta.h"
#include "expect.h"
#include "message.h"

#define ENCODED "0123456789abcdef0123456789abcdef"
#define PAGE_ROWS 1000

typedef struct {
    const char *start;
    const char *end;
    const char *state;
    const char *more; /* further protobuf fields */
    gboolean lacks_server;
} Row;

static void add_cell(GByteArray *reply, const char *qualifier, const void *value, gsize size)
{
    message_add(reply, LITERAL("\13\0\1\0\0\0\4info\13\0\2"));
    message_add_binary(reply, qualifier, strlen(qualifier));
    message_add(reply, LITERAL("\13\0\3"));
    message_add_binary(reply, value, size);
    message_add(reply, LITERAL("\0"));
}

static void add_row(GByteArray *reply, const Row *row)
{
    g_autofree char *key = g_strdup_printf("t,%s,1." ENCODED ".", row->start);
    g_autoptr(GString) info = g_string_new(NULL);
    g_string_printf(info, "PBUF\10\1\22\6\12\1n\22\1t\x1A%c%s\x22%c%s%s", (int)strlen(row->start),
                    row->start, (int)strlen(row->end), row->end,
                    row->more != NULL ? row->more : "");
    const char *state = row->state != NULL ? row->state : "OPEN";

    message_add(reply, LITERAL("\13\0\1"));
    message_add_binary(reply, key, strlen(key));
    message_add(reply, LITERAL("\17\0\2\14"));
    message_add_i32(reply, row->lacks_server ? 2 : 3);
    add_cell(reply, "regioninfo", info->str, info->len);
    if (!row->lacks_server)
        add_cell(reply, "server", LITERAL("host:16020"));
    add_cell(reply, "state", state, strlen(state));
    message_add(reply, LITERAL("\0"));
}

static void queue_page(const Row *rows, guint count)
{
    GByteArray *reply = message_new(&binary_mode, "getScannerResults", LITERAL("\17\0\0\14"));
    message_add_i32(reply, count);
    for (guint i = 0; i < count; i++)
        add_row(reply, &rows[i]);
    message_add(reply, LITERAL("\0"));
    message_queue(&binary_mode, reply);
}

static GPtrArray *list_regions(PsGateway *gateway, GError **error)
{
    g_autoptr(PsLiveTable) table = ps_live_table_new("t");
    ps_meta_list_regions((PsConnection *)gateway, &table, 1, error);
    return g_steal_pointer(&table->regions);
}

static GPtrArray *read_listing(const Row *rows, guint count, GError **error)
{
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    queue_page(rows, count);
    return list_regions(gateway, error);
}

static void expect_refused(const Row *rows, guint count, PsError code, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(read_listing(rows, count, &error));
    expect_error(error, code, words);
}

static void expect_no_whole_table(const Row *rows, guint count)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(read_listing(rows, count, &error));
    g_assert_no_error(error);
}

static void test_parents_and_replicas_are_left_out(void)
{
    const Row rows[] = {
        {"", "", .more = "\x30\1"},           {"", "", "SPLIT"},
        {"", "", "CLOSED", .more = "\x28\1"}, {"", "m"},
        {"", "m", .more = "\x38\1"},          {"m", "", "CLOSED"},
    };
    g_autoptr(GPtrArray) regions = read_listing(rows, G_N_ELEMENTS(rows), NULL);
    g_assert_nonnull(regions);
    g_assert_cmpuint(regions->len, ==, 2);
    const PsRegion *first = regions->pdata[0];
    g_assert_cmpmem(g_bytes_get_data(first->end, NULL), g_bytes_get_size(first->end), "m", 1);
    g_assert_cmpstr(first->server, ==, "host:16020");
    g_assert_cmpstr(first->encoded_name, ==, ENCODED);
    g_assert_true(first->open);
    g_assert_false(((const PsRegion *)regions->pdata[1])->open);
}

static void test_holes_and_overlaps(void)
{
    const Row listings[][2] = {
        {{"a", "m"}, {"m", ""}}, {{"", "m"}, {"n", ""}}, {{"", "m"}, {"m", "z"}},
        {{"", "n"}, {"m", ""}},  {{"", ""}, {"", ""}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(listings); i++)
        expect_no_whole_table(listings[i], 2);
    expect_no_whole_table(NULL, 0);
}

static void test_unassigned(void)
{
    const Row rows[] = {{"", "m"}, {"m", "", "OPENING", .lacks_server = TRUE}};
    g_autoptr(GPtrArray) regions = read_listing(rows, 2, NULL);
    g_assert_nonnull(regions);
    const PsRegion *second = regions->pdata[1];
    g_assert_null(second->server);
    g_assert_false(second->open);

    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    guint open = 0;
    queue_page(rows, 2);
    g_assert_true(ps_meta_count_open_regions((PsConnection *)gateway, "t", &open, NULL));
    g_assert_cmpuint(open, ==, 1);
}

static void test_damaged_region_info(void)
{
    const char *const tails[] = {"\x1A\x7F", "\x30", "\x30\xFF", "\x0B", "\x09short"};
    for (gsize i = 0; i < G_N_ELEMENTS(tails); i++)
        expect_refused(&(Row){"", "", .more = tails[i]}, 1, PS_ERROR_PROTOCOL, "is damaged");
}

static void test_pages(void)
{
    char keys[PAGE_ROWS + 2][8] = {""};
    Row rows[PAGE_ROWS + 1];
    for (guint i = 0; i <= PAGE_ROWS; i++) {
        if (i > 0)
            g_snprintf(keys[i], sizeof keys[i], "%04u", i);
        rows[i] = (Row){keys[i], keys[i + 1]};
    }
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    queue_page(rows, PAGE_ROWS);
    queue_page(rows + PAGE_ROWS, 1);
    g_autoptr(GPtrArray) regions = list_regions(gateway, NULL);
    g_assert_nonnull(regions);
    g_assert_cmpuint(regions->len, ==, PAGE_ROWS + 1);

    gsize size = 0;
    const void *second_request = g_bytes_get_data(script_sent()->pdata[1], &size);
    g_assert_nonnull(memmem(second_request, size, LITERAL("t,0999,1." ENCODED ".\0")));

    expect_refused(rows, PAGE_ROWS + 1, PS_ERROR_PROTOCOL, "more rows than we asked for");
}

static void test_a_table_of_very_many_regions(void)
{
    const guint count = 250 * PAGE_ROWS;
    g_autoptr(PsGateway) gateway = connect_anew(&binary_mode);
    for (guint first = 0; first < count; first += PAGE_ROWS) {
        char keys[PAGE_ROWS + 1][12] = {""};
        Row rows[PAGE_ROWS];
        for (guint i = first == 0; i <= PAGE_ROWS && first + i < count; i++)
            g_snprintf(keys[i], sizeof keys[i], "%06u", first + i);
        for (guint i = 0; i < PAGE_ROWS; i++)
            rows[i] = (Row){keys[i], keys[i + 1]};
        queue_page(rows, PAGE_ROWS);
    }
    queue_page(NULL, 0);

    g_autoptr(GPtrArray) regions = list_regions(gateway, NULL);

    g_assert_nonnull(regions);
    g_assert_cmpuint(regions->len, ==, count);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/parents-and-replicas", test_parents_and_replicas_are_left_out);
    g_test_add_func("/holes-and-overlaps", test_holes_and_overlaps);
    g_test_add_func("/unassigned", test_unassigned);
    g_test_add_func("/damaged-region-info", test_damaged_region_info);
    g_test_add_func("/pages", test_pages);
    g_test_add_func("/very-many-regions", test_a_table_of_very_many_regions);
    return g_test_run();
}
