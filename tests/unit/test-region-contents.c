/* Which rows a region can hold. */
#include "examples.h"
#include "opentsdb/region-contents.h"

static void test_spans_equal_a_direct_count(void)
{
    g_autoptr(GRand) draws = draws_new();
    for (guint round = 0; round < 500; round++) {
        PsKeyLayout layout = salted(round % 9, 1 + draw_up_to(draws, 4));
        guint64 highest = 1 + draw_up_to(draws, 5);
        g_autoptr(GPtrArray) cuts = ps_keys_new();
        for (guint i = 0; i < 6; i++)
            g_ptr_array_add(cuts, series_prefix(&layout, draw_up_to(draws, 5),
                                                (layout.salt_width == 0) + draw_up_to(draws, 7)));
        g_autoptr(GPtrArray) splits = ps_keys_distinct(cuts);

        PsRegionContents expected[7] = {0};
        for (guint bucket = 0; bucket < ps_key_layout_buckets(&layout); bucket++) {
            for (guint64 uid = 1; uid <= highest; uid++) {
                g_autoptr(GBytes) row = series_row(&layout, bucket, uid);
                PsRegionContents *span = &expected[region_holding(splits, row)];
                *span = span->first_uid == 0
                            ? (PsRegionContents){bucket, uid, bucket, uid}
                            : (PsRegionContents){span->first_rank, span->first_uid, bucket, uid};
            }
        }
        for (guint region = 0; region <= splits->len; region++) {
            PsRegionContents span = {0};
            gboolean reached = ps_region_contents(&layout, highest, splits, region, &span);
            g_assert_cmpint(reached, ==, expected[region].first_uid != 0);
            g_assert_cmpuint(span.first_rank, ==, expected[region].first_rank);
            g_assert_cmpuint(span.first_uid, ==, expected[region].first_uid);
            g_assert_cmpuint(span.last_rank, ==, expected[region].last_rank);
            g_assert_cmpuint(span.last_uid, ==, expected[region].last_uid);
        }
    }
}

static void check_descriptions(PsKeyLayout layout, const char *cuts, const char *const *expected)
{
    g_autoptr(GPtrArray) splits = keys_from_hex(cuts);
    for (guint region = 0; region <= splits->len; region++) {
        g_autofree char *text = ps_region_describe_contents(&layout, splits, region);
        g_assert_cmpstr(text, ==, expected[region]);
    }
}

static void test_descriptions(void)
{
    /* The third cut is inside UID 9, which so is on both sides. */
    check_descriptions(PS_DEFAULT_KEY_LAYOUT, "000001 000002 00000965",
                       (const char *[]){"no key", "UID 1", "UIDs 2 to 9", "UIDs from 9"});
    check_descriptions(salted(1, 20), "01 03000005 03000009 14",
                       (const char *[]){"bucket 0", "bucket 1 to bucket 3 UID 4",
                                        "bucket 3, UIDs 5 to 8", "bucket 3 UID 9 to bucket 19",
                                        "no key"});
}

static void test_unreachable_regions(void)
{
    PsKeyLayout layout = PS_DEFAULT_KEY_LAYOUT;
    g_autoptr(GPtrArray) quarters = keys_from_hex("40 80 C0");
    g_autofree char *why = ps_regions_explain_unreachable(&layout, 4000, quarters);
    g_assert_true(g_pattern_match_simple("*3 of the 4 regions*from \\x40*at most 4000", why));
    g_assert_null(ps_regions_explain_unreachable(&layout, 0, quarters));

    g_autoptr(GPtrArray) room_to_grow = keys_from_hex("001000 004000");
    g_assert_null(ps_regions_explain_unreachable(&layout, 4000, room_to_grow));

    layout.random_metrics = TRUE;
    g_assert_null(ps_regions_explain_unreachable(&layout, 4000, quarters));
}

static void test_rows_that_fit_the_layout(void)
{
    PsKeyLayout layout = salted(1, 20);
    PsRowPrefix prefix;
    g_autoptr(GBytes) row = series_row(&layout, 19, 0x80FF01);
    g_assert_true(ps_key_layout_parse_row(&layout, row, &prefix));
    g_assert_cmpuint(prefix.bucket, ==, 19);
    g_assert_cmpuint(prefix.uid, ==, 0x80FF01);
    g_assert_cmpuint(prefix.hour, ==, AN_HOUR);

    g_autoptr(GPtrArray) misfits = keys_from_hex("01000001 0100000100000001000001000001");
    g_ptr_array_add(misfits, series_row(&layout, 20, 1));
    g_ptr_array_add(misfits, series_row(&PS_DEFAULT_KEY_LAYOUT, 0, 1));
    for (guint i = 0; i < misfits->len; i++)
        g_assert_false(ps_key_layout_parse_row(&layout, misfits->pdata[i], &prefix));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/span/equal-a-direct-count", test_spans_equal_a_direct_count);
    g_test_add_func("/span/descriptions", test_descriptions);
    g_test_add_func("/span/unreachable-regions", test_unreachable_regions);
    g_test_add_func("/span/rows-that-fit-the-layout", test_rows_that_fit_the_layout);
    return g_test_run();
}
