/* A planned table against a live one. */
#include "plan/compare.h"
#include "base/error.h"
#include "examples.h"

typedef struct {
    PsResult *result;
    PsSchema *planned;
    PsTableResult *table;
    PsFamily *family;
    PsFamily *live_family;
} Fixture;

static void set_live_cuts(const Fixture *fixture, const char *hex)
{
    g_autoptr(GPtrArray) cuts = keys_from_hex(hex);
    GPtrArray *regions = fixture->table->live->regions;
    g_ptr_array_set_size(regions, 0);
    for (guint i = 0; i <= cuts->len; i++) {
        PsRegion region = {i > 0 ? g_bytes_ref(cuts->pdata[i - 1]) : key_from_hex(""),
                           i < cuts->len ? g_bytes_ref(cuts->pdata[i]) : key_from_hex(""),
                           g_strdup(i % 3 == 0 ? "b:16020" : "a:16020"), .open = TRUE};
        g_ptr_array_add(regions, g_memdup2(&region, sizeof region));
    }
}

/* A table that is just as it was planned. */
static void set_up(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    fixture->result = ps_result_new("verify");
    fixture->planned = ps_schema_new("tsdb");
    fixture->family = ps_schema_add_family(fixture->planned, "t");
    PsTableResult *table = fixture->table = ps_result_add_table(fixture->result, fixture->planned);
    g_ptr_array_extend_and_steal(table->splits, keys_from_hex("01 02 03"));
    table->style = PS_KEY_BINARY;
    table->live = g_new(PsLiveTable, 1);
    *table->live = (PsLiveTable){PS_TABLE_ENABLED, ps_schema_new("tsdb"), ps_regions_new()};
    fixture->live_family = ps_schema_add_family(table->live->schema, "t");
    set_live_cuts(fixture, "01 02 03");
}

static void tear_down(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    ps_result_free(fixture->result);
    ps_schema_free(fixture->planned);
}

static void expect(const Fixture *fixture, PsCompareMode mode, PsState state, const char *findings)
{
    ps_compare(fixture->table, mode);
    assert_findings(fixture->table->differences, findings);
    g_assert_cmpint(fixture->table->state, ==, state);
    g_assert_cmpint(ps_result_exit_status(fixture->result), ==,
                    g_str_has_prefix(findings, "drift") ? PS_EXIT_DRIFT : PS_EXIT_OK);
}

#define LENIENT ((PsCompareMode){0})
#define STRICT ((PsCompareMode){.strict = TRUE})

static void test_boundaries(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    expect(fixture, STRICT, PS_STATE_UNCHANGED, "");

    set_live_cuts(fixture, "01 0200 03");
    expect(fixture, LENIENT, PS_STATE_DRIFT,
           "drift boundary-missing: 1 *: \\x02\nnote boundary-extra: 1 *: \\x02\\x00");
    assert_keys(fixture->table->missing, "02");
    assert_keys(fixture->table->extra, "0200");

    set_live_cuts(fixture, "");
    expect(fixture, LENIENT, PS_STATE_DRIFT, "drift boundary-missing: 3 *: \\x01, \\x02, \\x03");

    set_live_cuts(fixture, "01 02 03 0380");
    expect(fixture, LENIENT, PS_STATE_UNCHANGED, "note boundary-extra: *: \\x03\\x80");
    expect(fixture, STRICT, PS_STATE_DRIFT, "drift boundary-extra: *: \\x03\\x80");
}

static void test_settings(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    /* Undeclared, a default that HBase leaves out, and another letter case. */
    ps_values_set(fixture->live_family->values, "COMPRESSION", "GZ");
    ps_values_set(fixture->family->values, "TTL", "2147483647");
    ps_values_set(fixture->family->values, "IN_MEMORY", "true");
    ps_values_set(fixture->live_family->values, "IN_MEMORY", "TRUE");
    expect(fixture, STRICT, PS_STATE_UNCHANGED, "");

    ps_values_set(fixture->live_family->values, "TTL", "86400");
    ps_values_set(fixture->family->configuration, "key", "a");
    ps_values_set(fixture->live_family->configuration, "key", "A");
    ps_values_set(fixture->planned->values, "MAX_FILESIZE", "10737418240");
    expect(fixture, LENIENT, PS_STATE_DRIFT,
           "drift setting-differs: family t: ttl is 1d, but the spec says forever\n"
           "drift setting-differs: family t: key is \"A\", but the spec says \"a\"\n"
           "drift setting-differs: max_filesize is not set, but the spec says 10G");
}

static void test_families(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    ps_schema_add_family(fixture->table->live->schema, "u");
    expect(fixture, LENIENT, PS_STATE_UNCHANGED, "note family-extra: family u is not in the spec");
    expect(fixture, STRICT, PS_STATE_DRIFT, "drift family-extra: family u is not in the spec");
    ps_schema_add_family(fixture->planned, "U");
    expect(fixture, LENIENT, PS_STATE_DRIFT, "drift family-missing: family U is missing\nnote *");
}

static void test_availability(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    PsLiveTable *live = fixture->table->live;
    ((PsRegion *)live->regions->pdata[2])->open = FALSE;
    expect(fixture, LENIENT, PS_STATE_DRIFT, "drift region-unassigned: *");
    live->state = PS_TABLE_DISABLED;
    expect(fixture, LENIENT, PS_STATE_DRIFT, "drift table-disabled: the table is disabled");
    live->state = PS_TABLE_ABSENT;
    expect(fixture, LENIENT, PS_STATE_MISSING, "drift table-missing: the table does not exist");
    expect(fixture, (PsCompareMode){.missing_is_work = TRUE}, PS_STATE_MISSING, "");
}

static void test_regions_per_server(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    set_live_cuts(fixture, "01 02 03 04");
    g_autoptr(GArray) servers = ps_table_result_servers(fixture->table);
    g_assert_cmpuint(servers->len, ==, 2);
    g_assert_cmpstr(g_array_index(servers, PsServerLoad, 0).name, ==, "a:16020");
    g_assert_cmpuint(g_array_index(servers, PsServerLoad, 0).regions, ==, 3);
    g_assert_cmpuint(g_array_index(servers, PsServerLoad, 1).regions, ==, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/compare/boundaries", Fixture, NULL, set_up, test_boundaries, tear_down);
    g_test_add("/compare/settings", Fixture, NULL, set_up, test_settings, tear_down);
    g_test_add("/compare/families", Fixture, NULL, set_up, test_families, tear_down);
    g_test_add("/compare/availability", Fixture, NULL, set_up, test_availability, tear_down);
    g_test_add("/compare/servers", Fixture, NULL, set_up, test_regions_per_server, tear_down);
    return g_test_run();
}
