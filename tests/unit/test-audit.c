/* The judgement of live regions and servers, and the advice that follows from it. */
#include "balance/metric-load.h"
#include "examples.h"
#include "plan/audit.h"

typedef struct {
    PsKeyLayout layout;
    const char *cuts;
    const char *homes; /* a digit for each region: its server. NULL deals them out in turn. */
    guint servers;
    guint asked;
    PsUidRange range;
    const PsMetric *series; /* ends with a load of 0; may be NULL */
    gboolean is_old;
    guint64 region_bytes;
    const char *misfit;
    const char *planned;
    gboolean holds_rows;    /* in the regions that no key reaches */
    const char *setting[2]; /* of the table: a key and its value */
} Scene;

static char *server_name(guint number)
{
    return g_strdup_printf("rs%03u:16020", number);
}

static PsLiveTable *make_live(const Scene *scene, const GPtrArray *splits)
{
    PsLiveTable *live = ps_live_table_new("tsdb");
    live->schema = ps_schema_new("tsdb");
    if (scene->setting[0] != NULL)
        ps_values_set(live->schema->values, scene->setting[0], scene->setting[1]);
    live->regions = ps_regions_new();
    for (guint i = 0; i <= splits->len; i++) {
        PsRegion *region = g_new0(PsRegion, 1);
        region->start = i > 0 ? g_bytes_ref(splits->pdata[i - 1]) : g_bytes_new("", 0);
        region->end = i < splits->len ? g_bytes_ref(splits->pdata[i]) : g_bytes_new("", 0);
        region->server = server_name(scene->homes != NULL ? (guint)(scene->homes[i] - '0')
                                                          : i % MAX(scene->servers, 1));
        region->load = (PsRegionLoad){.known = TRUE, .stored_bytes = scene->region_bytes};
        g_ptr_array_add(live->regions, region);
    }
    return live;
}

static PsMeasurement *measure(const Scene *scene)
{
    PsMeasurement *found = g_new(PsMeasurement, 1);
    *found = (PsMeasurement){
        .layout = scene->layout,
        .servers = ps_servers_new(),
        .mangled = ps_keys_new(),
        .survey = {.series = ps_inventory_new("tsdb"), .latest_hour = AN_HOUR},
        .registered = ps_inventory_new("tsdb-uid"),
    };
    for (guint i = 0; i < scene->servers; i++)
        g_ptr_array_add(found->servers,
                        g_memdup2(&(PsServer){.name = server_name(i)}, sizeof(PsServer)));
    PsInventory *series = found->survey.series;
    series->by_bucket = series->has_loads = TRUE;
    for (const PsMetric *metric = scene->series; metric != NULL && metric->load > 0; metric++)
        ps_inventory_add(series, *metric, NULL);
    found->known_uid = MAX(scene->range.last, ps_inventory_highest_uid(series));
    if (series->metrics->len > 0) {
        g_autoptr(PsWeightedKeys) line = ps_weighted_keys_new(&scene->layout, series);
        found->load = ps_key_load_of_metrics(line, AN_HOUR + 1);
        found->is_recent = !scene->is_old;
    }
    if (scene->misfit != NULL) {
        found->survey.misfits = 1;
        found->survey.first_misfit = key_from_hex(scene->misfit);
    }
    return found;
}

/* `homes` gives each region's server, where the scene's digits cannot. It may be NULL. */
static PsTableResult *audit_placed(PsResult *result, Scene scene, const GPtrArray *homes)
{
    PsTableResult *table = ps_result_add_table(result, NULL);
    table->layout = scene.layout;
    g_ptr_array_extend_and_steal(table->splits, keys_from_hex(scene.cuts));
    table->live = make_live(&scene, table->splits);
    g_autofree gboolean *is_empty = g_new(gboolean, table->splits->len + 1);
    for (guint i = 0; i <= table->splits->len; i++) {
        is_empty[i] = !scene.holds_rows;
        PsRegion *region = table->live->regions->pdata[i];
        if (homes != NULL) {
            g_free(region->server);
            region->server = g_strdup(homes->pdata[i]);
        }
    }
    g_autoptr(GPtrArray) planned = keys_from_hex(scene.planned != NULL ? scene.planned : "");
    PsAuditEvidence evidence = {
        .range = scene.range,
        .regions = scene.asked,
        .now = AN_HOUR,
        .facts = {.schema = table->live->schema, .planned = planned, .is_empty = is_empty},
    };
    ps_audit(table, measure(&scene), &evidence);
    return table;
}

static PsTableResult *audit(PsResult *result, Scene scene)
{
    return audit_placed(result, scene, NULL);
}

/* Metrics 1 to `count`, each with 10 series. */
static PsMetric *even_series(guint count)
{
    PsMetric *series = g_new0(PsMetric, count + 1);
    for (guint i = 0; i < count; i++)
        series[i] = (PsMetric){.name = "m", .load = 10, .uid = i + 1};
    return series;
}

static char *even_cuts(guint metrics, guint regions)
{
    GString *cuts = g_string_new(NULL);
    for (guint i = 1; i < regions; i++)
        g_string_append_printf(cuts, "%s%06X", i > 1 ? " " : "", 1 + i * metrics / regions);
    return g_string_free(cuts, FALSE);
}

static gboolean is_merged_away(const PsAdvice *advice, GBytes *key)
{
    for (guint i = 0; i < advice->merges->len; i++) {
        const PsAdvisedMerge *merge = &g_array_index(advice->merges, PsAdvisedMerge, i);
        if (ps_key_compare(merge->first, key) <= 0 && ps_key_compare(key, merge->last) <= 0)
            return TRUE;
    }
    return FALSE;
}

/* Does as the script would, and audits again. */
static PsTableResult *follow_advice(PsResult *result, Scene scene, const PsTableResult *table)
{
    const PsAdvice *advice = &table->audit->advice;
    g_autoptr(GPtrArray) splits = ps_keys_distinct(advice->cuts);
    for (guint i = 0; i < table->splits->len; i++)
        if (!is_merged_away(advice, table->splits->pdata[i]))
            g_ptr_array_add(splits, g_bytes_ref(table->splits->pdata[i]));
    ps_keys_sort(splits);
    assert_rising(splits);

    g_autoptr(GPtrArray) homes = g_ptr_array_new();
    g_ptr_array_add(homes, ((PsRegion *)table->live->regions->pdata[0])->server);
    for (guint i = 0; i < splits->len; i++) {
        guint parent = region_holding(table->splits, splits->pdata[i]);
        g_ptr_array_add(homes, ((PsRegion *)table->live->regions->pdata[parent])->server);
    }
    for (guint i = 0; i < advice->moves->len; i++) {
        const PsAdvisedMove *move = &g_array_index(advice->moves, PsAdvisedMove, i);
        homes->pdata[region_holding(splits, move->start)] = (char *)move->server;
    }
    g_autofree char *cuts = keys_to_hex(splits);
    scene.cuts = cuts;
    scene.homes = NULL;
    return audit_placed(result, scene, homes);
}

static void assert_cured(PsResult *result, Scene scene, const PsTableResult *table, guint regions)
{
    g_assert_true(table->audit->advice.cures);
    const PsTableResult *after = follow_advice(result, scene, table);
    g_assert_cmpuint(ps_findings_count(after->differences, PS_DRIFT), ==, 0);
    g_assert_cmpuint(after->splits->len + 1, ==, regions);
}

static void test_fit_table(void)
{
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table = audit(result, (Scene){PS_DEFAULT_KEY_LAYOUT, "0000D3 0001A5 000277",
                                                 .servers = 3, .range = {TRUE, 1, 840}});
    assert_findings(table->differences, "");
    assert_findings(table->findings, "");
    g_assert_true(ps_advice_is_empty(&table->audit->advice));
}

static void test_uniform_cuts_under_sequential_uids(void)
{
    g_autoptr(GString) cuts = g_string_new("01");
    for (guint byte = 2; byte < 256; byte++)
        g_string_append_printf(cuts, " %02X", byte);
    g_autoptr(PsResult) result = ps_result_new("audit");
    Scene scene = {PS_DEFAULT_KEY_LAYOUT, cuts->str, .servers = 3, .range = {TRUE, 1, 4000}};
    PsTableResult *table = audit(result, scene);
    assert_findings(table->differences, "drift region-unreachable: * 255 of the 256 regions*\n"
                                        "drift load-imbalanced: one region takes everything*");
    g_assert_cmpuint(table->audit->advice.cuts->len, ==, 255);
    g_assert_cmpuint(table->audit->advice.merges->len, ==, 1);
    assert_cured(result, scene, table, 256);
}

static void test_regions_that_must_not_be_merged(void)
{
    g_autofree PsMetric *series = even_series(60);
    const Scene plain = {PS_DEFAULT_KEY_LAYOUT, "55 AA", .servers = 3, .series = series};
    Scene scenes[] = {plain, plain, plain, plain};
    scenes[0].planned = "55 AA";
    scenes[1].holds_rows = TRUE;
    scenes[2].setting[0] = "coprocessor$1";
    scenes[2].setting[1] = "|org.example.Observer|1001|";
    scenes[3].setting[0] = "MERGE_ENABLED";
    scenes[3].setting[1] = "false";
    const char *const reasons[] = {"*the spec plans them*", "*hold rows*", "*coprocessor*",
                                   "*MERGE_ENABLED*"};
    for (gsize i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autoptr(PsResult) result = ps_result_new("audit");
        PsTableResult *table = audit(result, scenes[i]);
        g_assert_cmpuint(table->audit->advice.merges->len, ==, 0);
        g_assert_false(table->audit->advice.cures);
        assert_findings(table->findings, "warning advice-incomplete: *");
        assert_findings(table->findings, reasons[i]);
    }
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
    PsTableResult *table = audit(result, (Scene){salted(1, 4), "", .range = {TRUE, 1, 10}});
    assert_findings(table->differences, "drift salt-unsplit: all 4 *");
    assert_keys(table->audit->advice.cuts, "01 02 03");

    Scene scene = {salted(1, 4), "000001 000002 000003", .servers = 3};
    table = audit(result, scene);
    assert_findings(table->differences, "drift salt-unsplit: *3 of the 4 salt buckets*");
    assert_keys(table->audit->advice.cuts, "02 03");
    assert_cured(result, scene, table, 6);
}

static void test_live_load(void)
{
    const PsMetric series[] = {
        {"a", 10, 1}, {"b", 30, 2}, {"c", 40, 3}, {"a", 40, 1, .bucket = 1}, {0},
    };
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table = audit(
        result, (Scene){salted(1, 2), "01 01000002", .range = {TRUE, 1, 3}, .series = series});
    g_assert_cmpstr(table->audit->load_source, ==, "live");
    assert_findings(table->differences, "drift load-imbalanced: * 2.00 times*where 1.00 is*");
    assert_keys(table->audit->advice.cuts, "00000003");
}

static void test_nothing_known(void)
{
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table = audit(result, (Scene){PS_DEFAULT_KEY_LAYOUT, "000100"});
    g_assert_null(table->forecast);
    assert_findings(table->findings, "note load-unknown: *");
}

static void test_servers(void)
{
    const struct {
        guint regions;
        guint servers;
        const char *homes;
        gboolean is_old;
        const char *expected;
        guint regions_after;
    } cases[] = {
        {1, 1, NULL, FALSE, ""},
        {1, 3, NULL, FALSE, "drift server-imbalanced: *100.0%*33.3% is possible with 3 regions*",
         6},
        {1, 3, NULL, TRUE, "note server-imbalanced: *no recent writes*"},
        {1, 200, NULL, FALSE, "drift server-imbalanced: *", 4},
        {12, 3, "000000000000", FALSE, "drift server-imbalanced: *2 of the 3 servers hold none*",
         12},
        {12, 3, "000000111222", FALSE, "drift server-imbalanced: *50.0%*", 12},
        {12, 3, "000001111222", FALSE, "note server-imbalanced: *41.7%*", 12},
        {12, 3, NULL, FALSE, ""},
        {4, 3, NULL, FALSE, "note server-imbalanced: *"},
        {16, 3, NULL, FALSE, "note server-imbalanced: *"},
        {30, 200, NULL, FALSE, ""},
    };
    g_autofree PsMetric *series = even_series(240);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PsResult) result = ps_result_new("audit");
        g_autofree char *cuts = even_cuts(240, cases[i].regions);
        Scene scene = {PS_DEFAULT_KEY_LAYOUT, cuts,
                       cases[i].homes,        cases[i].servers,
                       .series = series,      .is_old = cases[i].is_old};
        PsTableResult *table = audit(result, scene);
        assert_findings(table->differences, cases[i].expected);
        g_assert_cmpint(ps_advice_is_empty(&table->audit->advice), ==, cases[i].regions_after == 0);
        if (cases[i].regions_after != 0)
            assert_cured(result, scene, table, cases[i].regions_after);
    }
}

static void test_quiet_regions_full_of_history(void)
{
    g_autofree PsMetric *series = even_series(60);
    g_autoptr(PsResult) result = ps_result_new("audit");
    Scene scene = {PS_DEFAULT_KEY_LAYOUT, "000015 000029 000100 000200 000300", .servers = 3,
                   .series = series};
    assert_findings(audit(result, scene)->differences, "drift load-imbalanced: * 2.00 times*");
    scene.region_bytes = G_GUINT64_CONSTANT(6) << 30;
    assert_findings(audit(result, scene)->differences, "");
}

/* Its files hold only deleted rows, so it is both quiet history and a region to merge away. */
static void test_large_regions_that_no_key_reaches(void)
{
    g_autofree PsMetric *series = even_series(1);
    const char *const cuts[] = {"55", "55 AA"};
    for (gsize i = 0; i < G_N_ELEMENTS(cuts); i++) {
        g_autoptr(PsResult) result = ps_result_new("audit");
        Scene scene = {PS_DEFAULT_KEY_LAYOUT, cuts[i], .servers = 1, .series = series,
                       .region_bytes = G_GUINT64_CONSTANT(6) << 30};
        PsTableResult *table = audit(result, scene);
        assert_findings(table->differences, "drift region-unreachable: *");
        assert_cured(result, scene, table, 1);
    }
}

static void test_regions_asked_for(void)
{
    g_autofree PsMetric *series = even_series(320);
    g_autofree char *cuts = even_cuts(320, 16);
    g_autoptr(PsResult) result = ps_result_new("audit");
    Scene scene = {PS_DEFAULT_KEY_LAYOUT, cuts, .servers = 3, .asked = 32, .series = series};
    PsTableResult *table = audit(result, scene);
    assert_cured(result, scene, table, 32);
    g_assert_cmpfloat(follow_advice(result, scene, table)->forecast->imbalance, ==, 1);

    scene.asked = 400;
    assert_findings(audit(result, scene)->findings, "*only 320 of the 400 regions*");
}

static void test_what_forbids_a_split(void)
{
    const char *const settings[][2] = {
        {"SPLIT_POLICY", "org.apache.hadoop.hbase.regionserver.DisabledRegionSplitPolicy"},
        {"SPLIT_ENABLED", "false"},
        {"COMPACTION_ENABLED", "false"},
    };
    g_autofree PsMetric *series = even_series(60);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(PsResult) result = ps_result_new("audit");
        PsTableResult *table =
            audit(result, (Scene){PS_DEFAULT_KEY_LAYOUT, "", .servers = 3, .series = series,
                                  .setting = {settings[i][0], settings[i][1]}});
        g_assert_true(ps_advice_is_empty(&table->audit->advice));
        assert_findings(table->findings, "warning advice-incomplete: *HBase will not make them*");
    }
}

static void test_hot_metric(void)
{
    const PsMetric series[] = {{"hot", 950, 1}, {"cold", 50, 2}, {0}};
    g_autoptr(PsResult) result = ps_result_new("audit");
    PsTableResult *table =
        audit(result, (Scene){PS_DEFAULT_KEY_LAYOUT, "", .servers = 3, .series = series});
    assert_findings(table->differences, "");
    assert_findings(table->findings, "warning hot-metric: *salt buckets would cure it*new table*");
    g_assert_true(ps_advice_is_empty(&table->audit->advice));
}

static Scene draw_scene(GRand *draws, PsMetric *series, guint metrics, GString *cuts)
{
    guint buckets = g_rand_boolean(draws) ? 1 : 2 + draw_up_to(draws, 3);
    guint each = metrics / buckets;
    for (guint i = 0; i < each * buckets; i++)
        series[i] = (PsMetric){.name = "m",
                               .load = 1 + 300 / (1 + draw_up_to(draws, 99)),
                               .uid = 1 + i % each,
                               .bucket = i / each};
    PsKeyLayout layout = buckets > 1 ? salted(1, buckets) : PS_DEFAULT_KEY_LAYOUT;
    g_autoptr(GPtrArray) keys = ps_keys_new();
    for (guint64 left = draw_up_to(draws, 9); left > 0; left--) {
        guint64 uid = 2 + draw_up_to(draws, g_rand_boolean(draws) ? each - 2 : 0xFFFF00);
        g_ptr_array_add(keys, series_prefix(&layout, draw_up_to(draws, buckets - 1), uid));
    }
    g_autoptr(GPtrArray) distinct = ps_keys_distinct(keys);
    g_autofree char *text = keys_to_hex(distinct);
    return (Scene){
        .layout = layout,
        .cuts = g_string_assign(cuts, text)->str,
        .homes = g_rand_boolean(draws) ? "0000000000" : NULL,
        .servers = 1 + draw_up_to(draws, 5),
        .asked = g_rand_boolean(draws) ? 0 : 12 + draw_up_to(draws, 30),
        .series = series,
    };
}

/* Whatever the table, the advice ends as it says, or a warning says that it will not. */
static void test_one_round_of_advice(void)
{
    g_autoptr(GRand) draws = draws_new();
    guint cured = 0;
    for (guint round = 0; round < 300; round++) {
        PsMetric series[241] = {0};
        g_autoptr(GString) cuts = g_string_new(NULL);
        g_autoptr(PsResult) result = ps_result_new("audit");
        Scene scene = draw_scene(draws, series, G_N_ELEMENTS(series) - 1, cuts);
        PsTableResult *table = audit(result, scene);
        if (!table->audit->advice.cures) {
            assert_findings(table->findings, "*warning advice-incomplete: *");
            continue;
        }
        cured += ps_findings_count(table->differences, PS_DRIFT) > 0;
        assert_cured(result, scene, table,
                     scene.asked != 0 ? scene.asked : table->audit->advice.regions);
    }
    g_assert_cmpuint(cured, >, 230);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/audit/fit-table", test_fit_table);
    g_test_add_func("/audit/uniform-cuts", test_uniform_cuts_under_sequential_uids);
    g_test_add_func("/audit/regions-that-must-not-be-merged", test_regions_that_must_not_be_merged);
    g_test_add_func("/audit/rows-under-another-salt", test_rows_under_another_salt);
    g_test_add_func("/audit/salt-in-one-region", test_salt_in_one_region);
    g_test_add_func("/audit/live-load", test_live_load);
    g_test_add_func("/audit/nothing-known", test_nothing_known);
    g_test_add_func("/audit/servers", test_servers);
    g_test_add_func("/audit/quiet-regions-full-of-history", test_quiet_regions_full_of_history);
    g_test_add_func("/audit/large-regions-that-no-key-reaches",
                    test_large_regions_that_no_key_reaches);
    g_test_add_func("/audit/regions-asked-for", test_regions_asked_for);
    g_test_add_func("/audit/what-forbids-a-split", test_what_forbids_a_split);
    g_test_add_func("/audit/hot-metric", test_hot_metric);
    g_test_add_func("/audit/one-round-of-advice", test_one_round_of_advice);
    return g_test_run();
}
