/* The judgement of live regions. */
#include "plan/audit.h"
#include "examples.h"

typedef struct {
    PsLayout layout;
    const char *cuts;
    PsUidRange range;
    const PsMetric *series; /* ends with a load of 0; may be NULL */
    const char *misfit;
    gboolean incomplete;
} Scene;

static PsTableResult *audit(PsResult *result, Scene scene)
{
    PsTableResult *table = ps_result_add_table(result, NULL);
    table->layout = scene.layout;
    g_ptr_array_extend_and_steal(table->splits, keys_from_hex(scene.cuts));
    g_autoptr(PsInventory) registered = ps_inventory_new("tsdb-uid");
    g_auto(PsSurvey) survey = {ps_inventory_new("tsdb"), AN_HOUR, .complete = !scene.incomplete};
    survey.series->by_bucket = survey.series->has_loads = TRUE;
    for (const PsMetric *metric = scene.series; metric != NULL && metric->load > 0; metric++)
        ps_inventory_add(survey.series, *metric, NULL);
    if (scene.misfit != NULL) {
        survey.misfits = 1;
        survey.first_misfit = key_from_hex(scene.misfit);
    }
    ps_audit(table, &(PsAuditEvidence){&survey, registered, NULL, scene.range, 0, AN_HOUR});
    return table;
}

static void test_fit_table(void)
{
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table =
        audit(result, (Scene){PS_DEFAULT_LAYOUT, "0000D3 0001A5 000277", {TRUE, 1, 840}});
    assert_findings(table->differences, "");
    assert_findings(table->findings, "");
    assert_keys(table->audit->better_cuts, "");
}

static void test_uniform_cuts_under_sequential_uids(void)
{
    g_autoptr(GString) cuts = g_string_new("01");
    for (guint byte = 2; byte < 256; byte++)
        g_string_append_printf(cuts, " %02X", byte);
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table = audit(result, (Scene){PS_DEFAULT_LAYOUT, cuts->str, {TRUE, 1, 4000}});
    assert_findings(table->differences, "drift region-unreachable: * 255 of the 256 regions*\n"
                                        "drift load-imbalanced: one region takes everything*");
    g_assert_cmpuint(table->audit->better_cuts->len, ==, 255);
}

static void test_mangled_boundaries(void)
{
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table = audit(result, (Scene){PS_DEFAULT_LAYOUT, "0000786136 000190"});
    assert_findings(table->differences,
                    "drift boundary-mangled: *: \\x00\\x00xa6, meant as \\x00\\x00\\xA6");

    /* A random UID, and a row at which HBase split, that merely spell "xa6". */
    PsLayout layout = PS_DEFAULT_LAYOUT;
    layout.random_metrics = TRUE;
    table = audit(result, (Scene){layout, "786136 7861376553FBF0000001000001"});
    assert_findings(table->differences, "");
}

static void test_rows_under_another_salt(void)
{
    const char *const cases[][2] = {
        {"0000016553FBF0000001000001",
         "*13 bytes, as with a salt width of 0, but the setting is 1*"},
        {"090000016553FBF0000001000001", "*in bucket 9, but the setting is 2 buckets*"},
        {"6162", "*no salt width explains*"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PsResult) result = ps_result_new("audit");
        PsTableResult *table = audit(result, (Scene){salted(1, 2), "01", .misfit = cases[i][0]});
        assert_findings(table->differences, "drift salt-mismatch: *");
        assert_findings(table->differences, cases[i][1]);
    }
}

static void test_salt_in_one_region(void)
{
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table = audit(result, (Scene){salted(1, 4), "", {TRUE, 1, 10}});
    assert_findings(table->differences, "drift salt-unsplit: all 4 *");
    assert_keys(table->audit->better_cuts, "01 02 03");
}

static void test_live_load(void)
{
    const PsMetric series[] = {
        {"a", 10, 1}, {"b", 30, 2}, {"c", 40, 3}, {"a", 40, 1, .bucket = 1}, {0},
    };
    g_autoptr(PsResult) result = ps_result_new("audit");
    Scene scene = {salted(1, 2), "01 01000002", {TRUE, 1, 3}, series};
    PsTableResult *table = audit(result, scene);
    g_assert_cmpstr(table->audit->load_source, ==, "live");
    assert_findings(table->differences, "drift load-imbalanced: * 2.00 times*where 1.00 is*");
    assert_keys(table->audit->better_cuts, "00000003");

    /* Part of the rows would give a wrong picture. */
    scene.incomplete = TRUE;
    table = audit(result, scene);
    g_assert_cmpstr(table->audit->load_source, ==, "uid-range");
    assert_findings(table->findings, "warning survey-incomplete: *");
}

static void test_nothing_known(void)
{
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table = audit(result, (Scene){PS_DEFAULT_LAYOUT, "000100"});
    g_assert_null(table->forecast);
    assert_findings(table->findings, "note load-unknown: *");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/audit/fit-table", test_fit_table);
    g_test_add_func("/audit/uniform-cuts", test_uniform_cuts_under_sequential_uids);
    g_test_add_func("/audit/mangled-boundaries", test_mangled_boundaries);
    g_test_add_func("/audit/rows-under-another-salt", test_rows_under_another_salt);
    g_test_add_func("/audit/salt-in-one-region", test_salt_in_one_region);
    g_test_add_func("/audit/live-load", test_live_load);
    g_test_add_func("/audit/nothing-known", test_nothing_known);
    return g_test_run();
}
