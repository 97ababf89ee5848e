/* Scans across regions, against a model of a table whose server gives short and empty pages. */
#include <string.h>

#include "fake-hbase.h"

#define ROUNDS 2000

/* Rows and boundaries are single letters. A region's name is its place among the regions. */
static const char rows[] = "bcdfhilmq";
static const char boundaries[] = "cfjkq";

static struct {
    GString *rest; /* of the open scanner's rows; NULL if none is open */
} server;

static gboolean is_within(char row, ProtobufCBinaryData start, ProtobufCBinaryData stop,
                          gboolean reversed)
{
    int sign = reversed ? -1 : 1;
    return (start.len == 0 || sign * (row - start.data[0]) >= 0) &&
           (stop.len == 0 || sign * (row - stop.data[0]) < 0);
}

static ProtobufCBinaryData edge(gsize position)
{
    if (position == 0 || position > strlen(boundaries))
        return ps_field_of_text(NULL);
    return (ProtobufCBinaryData){.len = 1, .data = (guint8 *)&boundaries[position - 1]};
}

static GString *select_rows(ProtobufCBinaryData start, ProtobufCBinaryData stop, gboolean reversed)
{
    GString *selected = g_string_new(NULL);
    for (const char *row = rows; *row != '\0'; row++)
        if (is_within(*row, start, stop, reversed))
            g_string_insert_c(selected, reversed ? 0 : -1, *row);
    return selected;
}

static Hb__Cell *make_cell(PsArena *arena, char row, const char *qualifier,
                           ProtobufCBinaryData value)
{
    return ps_arena_message(arena, Hb__Cell, PS_MESSAGE(cell), .has_row = TRUE,
                            .row = {.len = 1, .data = ps_arena_copy(arena, &row, 1)},
                            .has_qualifier = TRUE, .qualifier = ps_field_of_text(qualifier),
                            .has_value = TRUE, .value = value);
}

static void add_result(PsArena *arena, Hb__ScanResponse *page, Hb__Cell *first, Hb__Cell *second)
{
    Hb__Cell *cells[] = {first, second};
    page->results[page->n_results++] =
        ps_arena_message(arena, Hb__Result, PS_MESSAGE(result), .n_cell = second != NULL ? 2 : 1,
                         .cell = ps_arena_copy(arena, cells, sizeof cells));
}

static void list_regions(PsArena *arena, Hb__ScanResponse *page)
{
    for (gsize i = 0; i <= strlen(boundaries); i++) {
        Hb__RegionInfo info = {
            PS_MESSAGE(region_info), .table_name = ps_table_name_to_message(arena, "t"),
            .has_start_key = TRUE,   .start_key = edge(i),
            .has_end_key = TRUE,     .end_key = edge(i + 1)};
        ProtobufCBinaryData encoded = ps_message_encode(arena, &info.base);
        ProtobufCBinaryData cell = {.len = encoded.len + 4,
                                    .data = ps_arena_alloc(arena, encoded.len + 4)};
        memcpy(mempcpy(cell.data, "PBUF", 4), encoded.data, encoded.len);
        add_result(arena, page, make_cell(arena, (char)i, "regioninfo", cell),
                   make_cell(arena, (char)i, "server", ps_field_of_text("fake:1")));
    }
}

static void open_scanner(const Hb__ScanRequest *request)
{
    const Hb__Scan *scan = request->scan;
    gsize region = request->region->value.data[0];
    g_assert_null(server.rest);
    g_assert_false(scan->start_row.len > 0 && ps_field_equal(scan->start_row, scan->stop_row));
    server.rest = select_rows(scan->start_row, scan->stop_row, scan->reversed);
    for (gsize i = server.rest->len; i-- > 0;)
        if (!is_within(server.rest->str[i], edge(region), edge(region + 1), FALSE))
            g_string_erase(server.rest, (gssize)i, 1);
}

/* Like HBase 1.2, it knows no limit of rows, and leaves the closing to the client then. */
static void give_page(PsArena *arena, const Hb__ScanRequest *request, Hb__ScanResponse *page)
{
    g_assert(server.rest != NULL);
    guint count = g_test_rand_int_range(0, (gint)request->number_of_rows + 1);
    for (; count > 0 && server.rest->len > 0; count--) {
        add_result(arena, page, make_cell(arena, server.rest->str[0], "q", edge(0)), NULL);
        g_string_erase(server.rest, 0, 1);
    }
    page->more_results_in_region = server.rest->len > 0 || g_test_rand_bit();
    if (request->close_scanner || !page->more_results_in_region)
        g_string_free(g_steal_pointer(&server.rest), TRUE);
}

static GBytes *answer(const FakeCall *call)
{
    if (!g_str_equal(call->method, "Scan"))
        return fake_answer_basics(call);
    g_autoptr(PsArena) arena = ps_arena_new();
    const Hb__ScanRequest *request =
        ps_message_decode(arena, &hb__scan_request__descriptor, call->request, NULL);
    Hb__Result *results[sizeof rows];
    Hb__ScanResponse page = {PS_MESSAGE(scan_response), .has_more_results = TRUE,
                             .more_results = TRUE, .has_more_results_in_region = TRUE,
                             .results = results};
    if (request->region != NULL && request->region->value.len > 1) {
        list_regions(arena, &page);
        return fake_reply(call, &page.base);
    }
    if (request->region != NULL)
        open_scanner(request);
    give_page(arena, request, &page);
    return fake_reply(call, &page.base);
}

static GBytes *random_key(void)
{
    char letter = (char)g_test_rand_int_range('a' - 3, 't');
    return letter < 'a' ? NULL : g_bytes_new(&letter, 1);
}

static void test_any_range_in_either_direction(void)
{
    fake_server = (FakeServer){.answer = answer};
    PsWireOptions options = {.timeout = G_TIME_SPAN_HOUR};
    g_autoptr(PsRpc) rpc = fake_client_new("hbase+rpc://fake", &options, NULL);
    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(GBytes) start = random_key();
        g_autoptr(GBytes) stop = random_key();
        PsScan scan = {.column = {.table = "t"},
                       .start = start,
                       .stop = stop,
                       .limit = g_test_rand_int_range(1, sizeof rows + 1),
                       .reversed = g_test_rand_bit()};
        g_autoptr(GString) expected =
            select_rows(ps_field_of_bytes(start), ps_field_of_bytes(stop), scan.reversed);

        g_autoptr(GPtrArray) found = rpc->base.route->scan(&rpc->base, &scan, NULL);

        g_assert(found != NULL);
        g_assert_cmpuint(found->len, ==, MIN(expected->len, scan.limit));
        for (guint i = 0; i < found->len; i++)
            g_assert_cmpint(ps_field_of_bytes(((PsRow *)found->pdata[i])->key).data[0], ==,
                            expected->str[i]);
        g_assert_null(server.rest);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/any-range-in-either-direction", test_any_range_in_either_direction);
    return g_test_run();
}
