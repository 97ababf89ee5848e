/* Printable text, and suggestions. */
#include "base/text.h"

static void test_printable(void)
{
    const char *const cases[][2] = {
        {"caf\u00E9 \u6E29", "caf\u00E9 \u6E29"},
        {"\x1B[2J\n", "\\x1B[2J\\x0A"},
        {"\xC2\x9B", "\\xC2\\x9B"},
        {"\u200B", "\\xE2\\x80\\x8B"},
        {"cut \xE6\xB8", "cut \\xE6\\xB8"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        ps_text_append_printable(out, cases[i][0]);
        g_assert_cmpstr(out->str, ==, cases[i][1]);
    }
}

static void test_nearest(void)
{
    const char *const known[] = {"by", "ns", "regions", "range", "compression", NULL};
    const char *const cases[][2] = {
        {"regoins", "regions"},      {"num_regions", "regions"}, {"RANGES", "range"},
        {"compress", "compression"}, {"servers", NULL},          {"x", NULL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(ps_text_nearest(cases[i][0], known), ==, cases[i][1]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/printable", test_printable);
    g_test_add_func("/text/nearest", test_nearest);
    return g_test_run();
}
