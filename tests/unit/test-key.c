/* The spelling and order of row keys. */
#include "examples.h"
#include "expect.h"

static void check_round_trip(GBytes *key)
{
    for (PsKeyStyle style = PS_KEY_TEXT; style <= PS_KEY_BINARY; style++) {
        g_autofree char *text = ps_key_format(key, style);
        g_assert_true(g_regex_match_simple("^(\\\\x[0-9A-F]{2}|[!$-&(-\\[\\]-~])*\\z", text, 0, 0));
        if (style == PS_KEY_BINARY)
            g_assert_cmpuint(strlen(text), ==, 4 * g_bytes_get_size(key));
        g_autoptr(GBytes) again = ps_key_parse(text, strlen(text), NULL);
        g_assert_true(again != NULL && g_bytes_equal(key, again));
    }
}

static void test_every_byte_round_trips(void)
{
    for (guint byte = 0; byte < 256; byte++) {
        /* After a backslash, the rest would look like an escape. */
        const guint8 bytes[] = {byte, 'x', '4', '1', byte};
        g_autoptr(GBytes) alone = g_bytes_new(bytes, 1);
        g_autoptr(GBytes) among = g_bytes_new(bytes, sizeof bytes);
        check_round_trip(alone);
        check_round_trip(among);
    }
}

static void test_parse(void)
{
    const char *const cases[][2] = {
        {"k5", "6B35"},         {"\\x00\\x00\\xA6", "0000A6"},
        {"\\xa6\\Xa6", "A6A6"}, {"a\\", "615C"},
        {"\\n", "5C6E"},        {"\\x411", "4131"},
        {"\u00E9", "C3A9"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) keys = ps_keys_new();
        g_ptr_array_add(keys, ps_key_parse(cases[i][0], strlen(cases[i][0]), NULL));
        assert_keys(keys, cases[i][1]);
    }
}

static void test_broken_escapes(void)
{
    const char *const cases[] = {"\\x", "\\x4", "\\x4G", "a\\xG4b"};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(ps_key_parse(cases[i], strlen(cases[i]), &error));
        expect_error(error, PS_ERROR_INPUT, "two hex digits");
    }
}

static void test_order_is_unsigned_with_prefixes_first(void)
{
    g_autoptr(GPtrArray) keys = keys_from_hex("80 7F 0100 FF 01 00 7F 0000");
    g_autoptr(GPtrArray) sorted = ps_keys_distinct(keys);
    assert_keys(sorted, "00 0000 01 0100 7F 80 FF");

    g_autoptr(GPtrArray) others = keys_from_hex("0000 0001 0100 80");
    g_autoptr(GPtrArray) rest = ps_keys_without(sorted, others);
    assert_keys(rest, "00 01 7F FF");
}

static void test_a_cut_starts_its_region(void)
{
    g_autoptr(GPtrArray) splits = keys_from_hex("01 0100 80");
    g_assert_cmpuint(ps_keys_region_of(splits, NULL, 0), ==, 0);
    g_assert_cmpuint(ps_keys_region_of(splits, (guint8[]){0, 0xFF}, 2), ==, 0);
    g_assert_cmpuint(ps_keys_region_of(splits, (guint8[]){1}, 1), ==, 1);
    g_assert_cmpuint(ps_keys_region_of(splits, (guint8[]){1, 0}, 2), ==, 2);
    g_assert_cmpuint(ps_keys_region_of(splits, (guint8[]){0x80}, 1), ==, 3);
}

static void test_summary(void)
{
    g_autoptr(GPtrArray) keys = keys_from_hex("30 31 32 33 34 35 36 27 38 39");
    g_autofree char *text = ps_keys_summarize(keys, ps_keys_guess_style(keys));
    g_assert_cmpstr(text, ==, "0, 1, 2, 3, 4, 5, 6, \\x27 and 2 more");

    g_autoptr(GPtrArray) uids = keys_from_hex("000041 000142");
    g_assert_cmpint(ps_keys_guess_style(uids), ==, PS_KEY_BINARY);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/key/every-byte-round-trips", test_every_byte_round_trips);
    g_test_add_func("/key/parse", test_parse);
    g_test_add_func("/key/broken-escapes", test_broken_escapes);
    g_test_add_func("/key/order", test_order_is_unsigned_with_prefixes_first);
    g_test_add_func("/key/a-cut-starts-its-region", test_a_cut_starts_its_region);
    g_test_add_func("/key/summary", test_summary);
    return g_test_run();
}
