/* Request counts from a region server's JMX page. */
#include "cluster/jmx.h"
#include "expect.h"

#define BEAN "{\"name\" : \"Hadoop:service=HBase,name=RegionServer,sub=Regions\",\n"
#define REGION "0123456789abcdef0123456789abcdef"
#define METRIC(name, value)                                                                        \
    "\"Namespace_default_table_t_region_" REGION "_metric_" name "\" : " value ",\n"

static GHashTable *counts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static gboolean parse(const char *page, GHashTable *counts, GError **error)
{
    return ps_jmx_parse_request_counts(page, strlen(page), counts, error);
}

static void test_the_larger_count_is_kept(void)
{
    g_autoptr(GHashTable) counts = counts_new();
    g_assert_true(parse(BEAN METRIC("readRequestCount", "7") METRIC("writeRequestCount", "1")
                            METRIC("filteredReadRequestCount", "99"),
                        counts, NULL));
    g_assert_true(parse(BEAN METRIC("readRequestCount", "3")
                            METRIC("writeRequestCount", "9223372036854775807"),
                        counts, NULL));

    g_assert_cmpuint(g_hash_table_size(counts), ==, 1);
    const PsRequestCounts *region = g_hash_table_lookup(counts, REGION);
    g_assert_cmpuint(region->reads, ==, 7);
    g_assert_cmpuint(region->writes, ==, G_MAXINT64);
}

static void test_what_is_no_count(void)
{
    g_autoptr(GHashTable) counts = counts_new();
    g_assert_true(parse(BEAN METRIC("readRequestCount", "-1") METRIC("readRequestCount", "1.5")
                            METRIC("writeRequestCount", "99999999999999999999"),
                        counts, NULL));
    g_assert_cmpuint(g_hash_table_size(counts), ==, 0);
}

static void test_another_page(void)
{
    g_autoptr(GHashTable) counts = counts_new();
    g_autoptr(GError) error = NULL;
    g_assert_false(parse("{\"beans\" : [ ]}", counts, &error));
    expect_error(error, PS_ERROR_PROTOCOL, "name a region server's web UI");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/the-larger-count-is-kept", test_the_larger_count_is_kept);
    g_test_add_func("/what-is-no-count", test_what_is_no_count);
    g_test_add_func("/another-page", test_another_page);
    return g_test_run();
}
