#include "plan/audit.h"

#include "balance/partition.h"
#include "plan/review.h"
#include "opentsdb/region-contents.h"

#define MOST_STAND_IN_METRICS 100000

/* New cuts are offered from here, though the old ones are not yet a fault. */
#define IMPROVABLE_FACTOR 1.1

/* The shell reads '\xa6' as the text "xa6", and some clients keep the backslash too. Returns the
 * key that was meant, or NULL if this one shows no such damage. */
static GBytes *unmangle(const PsLayout *layout, GBytes *key)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(key, &size);
    g_autoptr(GByteArray) meant = g_byte_array_new();
    for (gsize at = 0; at < size; at++) {
        gsize x = at + (bytes[at] == '\\');
        guint8 byte = bytes[at];
        if (x + 2 < size && bytes[x] == 'x' && g_ascii_isxdigit(bytes[x + 1]) &&
            g_ascii_isxdigit(bytes[x + 2]) &&
            (x > at || g_ascii_islower(bytes[x + 1]) || g_ascii_islower(bytes[x + 2]))) {
            byte = g_ascii_xdigit_value(bytes[x + 1]) * 16 + g_ascii_xdigit_value(bytes[x + 2]);
            at = x + 2;
        }
        g_byte_array_append(meant, &byte, 1);
    }
    /* A real UID can spell "xa6" too, as can a row at which HBase split a region. */
    gsize prefix_size = layout->salt_width + layout->metric_width;
    gboolean could_be_uid = size == prefix_size && layout->random_metrics;
    if (meant->len == size || meant->len > prefix_size || could_be_uid)
        return NULL;
    return g_bytes_new(meant->data, meant->len);
}

static void check_mangled(PsTableResult *table)
{
    g_autoptr(GPtrArray) mangled = ps_keys_new();
    g_autoptr(GPtrArray) meant = ps_keys_new();
    for (guint i = 0; i < table->splits->len; i++) {
        GBytes *key = table->splits->pdata[i];
        PsRowPrefix row;
        GBytes *repaired =
            ps_layout_parse_row(&table->layout, key, &row) ? NULL : unmangle(&table->layout, key);
        if (repaired != NULL) {
            g_ptr_array_add(mangled, g_bytes_ref(key));
            g_ptr_array_add(meant, repaired);
        }
    }
    if (mangled->len == 0)
        return;
    g_autofree char *found = ps_keys_summarize(mangled, PS_KEY_TEXT);
    g_autofree char *wanted = ps_keys_summarize(meant, PS_KEY_BINARY);
    ps_findings_add(table->differences, PS_DRIFT, "boundary-mangled",
                    "lower-case escapes, which HBase's shell stores as text, mangled %u of the "
                    "boundaries: %s, meant as %s",
                    mangled->len, found, wanted);
}

static void check_layout(PsTableResult *table, const PsAuditEvidence *evidence)
{
    guint64 known_uid = MAX(ps_inventory_highest_uid(evidence->registered), evidence->range.last);
    known_uid = MAX(known_uid, ps_inventory_highest_uid(evidence->survey->series));
    if (evidence->inventory != NULL)
        known_uid = MAX(known_uid, ps_inventory_highest_uid(evidence->inventory));
    g_autofree char *unreachable =
        ps_span_explain_unreachable(&table->layout, known_uid, table->splits);
    if (unreachable != NULL)
        ps_findings_add(table->differences, PS_DRIFT, "region-unreachable", "%s", unreachable);
    check_mangled(table);
    if (evidence->survey->misfits > 0) {
        g_autofree char *why = ps_survey_explain_misfits(evidence->survey, &table->layout);
        ps_findings_add(table->differences, PS_DRIFT, "salt-mismatch", "%s", why);
    }
    if (table->splits->len == 0 && ps_layout_buckets(&table->layout) > 1)
        ps_findings_add(table->differences, PS_DRIFT, "salt-unsplit",
                        "all %u salt buckets share one region, so the salt spreads nothing",
                        table->layout.salt_buckets);
}

/* The metrics of `source` whose UID it gives or the UID table holds; NULL if they have no load. */
static PsInventory *copy_known_metrics(const PsInventory *source, const PsInventory *registered,
                                       gboolean keep_loads)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; source != registered && i < registered->metrics->len; i++) {
        PsMetric *metric = ps_inventory_at(registered, i);
        g_hash_table_insert(by_name, (gpointer)metric->name, metric);
    }
    g_autoptr(PsInventory) copy = ps_inventory_new(source->source);
    gboolean loaded = FALSE;
    for (guint i = 0; i < source->metrics->len; i++) {
        PsMetric metric = *ps_inventory_at(source, i);
        const PsMetric *known = metric.uid == 0 ? g_hash_table_lookup(by_name, metric.name) : NULL;
        metric.uid = known != NULL ? known->uid : metric.uid;
        metric.load = keep_loads ? metric.load : 1;
        if (metric.uid != 0 && ps_inventory_add(copy, metric, NULL))
            loaded |= metric.load > 0;
    }
    ps_inventory_sort_by_uid(copy);
    copy->has_loads = keep_loads && source->has_loads;
    return loaded ? g_steal_pointer(&copy) : NULL;
}

static PsInventory *spread_over_range(PsUidRange range)
{
    PsInventory *load = ps_inventory_new("the UID range");
    guint64 first = MAX(range.first, 1);
    guint64 uids = range.last - first + 1;
    guint count = (guint)MIN(uids, MOST_STAND_IN_METRICS);
    for (guint i = 0; i < count; i++)
        ps_inventory_add(load, (PsMetric){"", 1, first + (guint64)((PsWide)uids * i / count)},
                         NULL);
    return load;
}

/* A table without rows is judged by the load that it is meant to get. */
static void choose_load(PsAudit *audit, const PsLayout *layout, const PsAuditEvidence *evidence)
{
    PsUidRange range = evidence->range;
    if (evidence->survey->complete && evidence->survey->series->metrics->len > 0) {
        audit->load = g_steal_pointer(&evidence->survey->series);
        audit->load_source = "live";
    }
    if (audit->load == NULL && evidence->inventory != NULL) {
        audit->load = copy_known_metrics(evidence->inventory, evidence->registered, TRUE);
        audit->load_source = "inventory";
    }
    if (audit->load == NULL && range.given && range.last >= MAX(range.first, 1) &&
        range.last <= ps_layout_last_uid(layout)) {
        audit->load = spread_over_range(range);
        audit->load_source = "uid-range";
    }
    if (audit->load == NULL && evidence->survey->complete) {
        audit->load = copy_known_metrics(evidence->registered, evidence->registered, FALSE);
        audit->load_source = "uid-table";
    }
}

/* A split can only add a boundary, so offer just those of the best cuts that relieve a region. */
static void find_better_cuts(PsTableResult *table, guint regions)
{
    const PsLoadLine *line = table->forecast->line;
    regions = (guint)MIN(regions, ps_load_line_end(line));
    PsWide peak = ps_partition_least_peak(line, regions);
    g_autoptr(GPtrArray) best = ps_partition_cut(line, regions);
    g_autoptr(GPtrArray) cuts = ps_keys_without(best, table->splits);
    for (guint i = 0; i < cuts->len; i++) {
        gsize size = 0;
        const guint8 *key = g_bytes_get_data(cuts->pdata[i], &size);
        if (ps_forecast_load(table->forecast, ps_keys_region_of(table->splits, key, size)) > peak)
            g_ptr_array_add(table->audit->better_cuts, g_bytes_ref(cuts->pdata[i]));
    }
}

static void check_load(PsTableResult *table, guint wanted_regions)
{
    const PsForecast *forecast = table->forecast;
    double excess = forecast->imbalance / forecast->best_possible;
    /* Names alone say nothing of load, and cuts made by load share names unevenly on purpose. */
    gboolean is_guess = g_str_equal(table->audit->load_source, "uid-table");
    gboolean is_fault = excess >= PS_BAD_IMBALANCE_FACTOR && !is_guess;
    if (excess >= PS_BAD_IMBALANCE_FACTOR && forecast->hottest_count == 1)
        ps_findings_add(table->differences, PS_DRIFT, "load-imbalanced",
                        "one region takes everything, and the other %u nothing",
                        forecast->regions - 1);
    else if (excess >= IMPROVABLE_FACTOR)
        ps_findings_add(table->differences, is_fault ? PS_DRIFT : PS_NOTE, "load-imbalanced",
                        "%sthe busiest region gets %.2f times the mean, where %.2f is possible",
                        is_guess ? "if all metrics are equally busy, " : "", forecast->imbalance,
                        forecast->best_possible);
    ps_review_hot_metric(table);

    if (wanted_regions == 0 && forecast->regions == 1)
        wanted_regions = MIN(ps_layout_buckets(&table->layout), PS_MAX_REGIONS);
    if (excess >= IMPROVABLE_FACTOR || wanted_regions > forecast->regions)
        find_better_cuts(table, MAX(wanted_regions, forecast->regions));
}

void ps_audit(PsTableResult *table, const PsAuditEvidence *evidence)
{
    PsAudit *audit = table->audit = g_new0(PsAudit, 1);
    audit->better_cuts = ps_keys_new();
    check_layout(table, evidence);
    if (!evidence->survey->complete)
        ps_findings_add(table->findings, PS_WARNING, "survey-incomplete",
                        "reading stopped after %" G_GUINT64_FORMAT " rows, so the live load is "
                        "not known; raise --max-rows or lower --hours",
                        evidence->survey->rows_read);

    choose_load(audit, &table->layout, evidence);
    if (audit->load == NULL) {
        ps_findings_add(table->findings, PS_NOTE, "load-unknown",
                        "without rows, an inventory or a UID range, only the layout was judged");
        return;
    }
    table->forecast =
        ps_forecast_new(&table->layout, audit->load, table->splits, evidence->hour, FALSE);
    check_load(table, evidence->regions);
}
