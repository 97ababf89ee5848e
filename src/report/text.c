#include "report/text.h"

#include "model/setting.h"
#include "base/text.h"
#include "report/region-list.h"
#include "report/shell.h"

#define MOST_PINS_UNFOLDED 10
#define PINS_BEFORE_FOLD 4

static gboolean is_verb(const PsResult *result, const char *name)
{
    return g_strcmp0(result->command, name) == 0;
}

static void print_values(const PsPrinter *printer, GTree *values, const PsSetting *settings,
                         const char **separator)
{
    for (GTreeNode *node = g_tree_node_first(values); node != NULL; node = g_tree_node_next(node)) {
        const char *key = g_tree_node_key(node);
        const char *value = g_tree_node_value(node);
        const PsSetting *setting = settings != NULL ? ps_setting_by_key(settings, key) : NULL;
        g_autofree char *shown = setting != NULL ? ps_setting_format(setting, value) : NULL;
        if (setting != NULL)
            ps_print(printer, PS_TONE_PLAIN, "%s%s %s", *separator, setting->name, shown);
        else
            ps_print(printer, PS_TONE_PLAIN, "%s%s=%s", *separator, key, value);
        *separator = ", ";
    }
}

static void print_schema(const PsPrinter *printer, const PsSchema *schema)
{
    for (guint i = 0; i < schema->families->len; i++) {
        const PsFamily *family = schema->families->pdata[i];
        const char *separator = ": ";
        ps_print(printer, PS_TONE_PLAIN, PS_INDENT "family %s", family->name);
        print_values(printer, family->values, ps_family_settings, &separator);
        print_values(printer, family->configuration, NULL, &separator);
        ps_print_end(printer);
    }
    if (g_tree_nnodes(schema->values) > 0) {
        const char *separator = PS_INDENT "settings: ";
        print_values(printer, schema->values, ps_table_settings, &separator);
        ps_print_end(printer);
    }
}

static void print_findings(const PsPrinter *printer, const GPtrArray *findings, PsSeverity severity,
                           const char *indent, const char *table)
{
    static const PsTone tones[] = {PS_TONE_FAINT, PS_TONE_WARNING, PS_TONE_BAD};
    for (guint i = 0; i < findings->len; i++) {
        const PsFinding *finding = findings->pdata[i];
        if (finding->severity != severity)
            continue;
        ps_print(printer, tones[severity], "%s%s: ", indent, ps_severity_name(severity));
        ps_print(printer, PS_TONE_PLAIN, "%s%s%s", table != NULL ? table : "",
                 table != NULL ? ": " : "", finding->message);
        ps_print_line(printer, PS_TONE_FAINT, " [%s]", finding->code);
    }
}

static void print_heading(const PsPrinter *printer, const PsResult *result,
                          const PsTableResult *table)
{
    gboolean drift = ps_findings_count(table->differences, PS_DRIFT) > 0;
    gboolean in_place = table->state == PS_STATE_UNCHANGED;
    ps_print(printer, drift ? PS_TONE_BAD : PS_TONE_GOOD, "%s ",
             drift      ? "!"
             : in_place ? "="
                        : "+");
    ps_print(printer, PS_TONE_STRONG, "%s", table->schema->name);

    const GPtrArray *live = table->live != NULL ? table->live->regions : NULL;
    guint planned = table->splits->len + 1;
    guint regions = live != NULL ? live->len : planned;
    if (live != NULL || result->has_plan)
        ps_print(printer, PS_TONE_PLAIN, "  %u region%s", regions, ps_plural(regions));
    if (regions != planned || (drift && live == NULL && result->has_plan))
        ps_print(printer, PS_TONE_PLAIN, live != NULL ? " (%u planned)" : " planned", planned);
    else if (live == NULL && planned > 1 && table->split.rule < PS_SPLIT_NONE)
        ps_print(printer, PS_TONE_PLAIN, " by %s", ps_split_rule_names[table->split.rule]);
    if (table->state == PS_STATE_CREATED)
        ps_print(printer, PS_TONE_PLAIN, ", created and read back");
    if (table->audit != NULL && table->audit->load != NULL)
        ps_print(printer, PS_TONE_PLAIN, ", load from: %s", table->audit->load_source);
    ps_print_end(printer);
}

/* Rollup tables repeat the data table's cuts and forecast. */
static const PsTableResult *find_twin(const PsResult *result, const PsTableResult *table)
{
    const PsTableResult *data = NULL;
    for (guint i = 0; table->role == PS_ROLE_ROLLUP && result->tables->pdata[i] != table; i++)
        if (((const PsTableResult *)result->tables->pdata[i])->role == PS_ROLE_DATA)
            data = result->tables->pdata[i];
    if (data == NULL || data->state != table->state || data->splits->len != table->splits->len)
        return NULL;
    g_autoptr(GPtrArray) others = ps_keys_without(table->splits, data->splits);
    return others->len == 0 ? data : NULL;
}

static void print_layout(const PsPrinter *printer, const PsResult *result,
                         const PsTableResult *table)
{
    const PsTableResult *twin = NULL;
    if (table->audit == NULL) {
        print_schema(printer, table->schema);
        if (table->splits->len == 0)
            return;
        twin = printer->verbosity < PS_VERBOSE ? find_twin(result, table) : NULL;
    }
    if (twin != NULL) {
        ps_print_line(printer, PS_TONE_PLAIN, PS_INDENT "the same cuts as %s", twin->schema->name);
        return;
    }
    ps_print_regions(printer, table);
    if (table->forecast != NULL)
        ps_print_forecast(printer, table);
}

static void print_pins(const PsPrinter *printer, const PsResult *result, gboolean with_list)
{
    const PsPins *pins = &result->pins;
    if (pins->inspected)
        ps_print(printer, PS_TONE_PLAIN, PS_INDENT "%u of ", pins->present);
    ps_print(printer, PS_TONE_PLAIN, "%s%u metric UID%s %s", pins->inspected ? "" : PS_INDENT,
             pins->planned, ps_plural(pins->planned), pins->inspected ? "pinned" : "to pin");
    if (pins->written > 0)
        ps_print(printer, PS_TONE_PLAIN, ", %u by this run", pins->written);
    ps_print_end(printer);

    gboolean fold = printer->verbosity < PS_VERBOSE && pins->planned > MOST_PINS_UNFOLDED;
    guint width = result->spec->opentsdb.layout.metric_width;
    guint left = fold ? PINS_BEFORE_FOLD : pins->planned;
    for (guint i = 0; with_list && left > 0; i++) {
        const PsMetric *metric = ps_inventory_at(pins->inventory, i);
        if (metric->name[0] == '\0')
            continue;
        ps_print_line(printer, PS_TONE_PLAIN, PS_INDENT "  %s  %s",
                      ps_uid_format(metric->uid, width).text, metric->name);
        left--;
    }
    if (with_list && fold)
        ps_print_line(printer, PS_TONE_FAINT, PS_INDENT "  ... %u more (-v shows all)",
                      pins->planned - PINS_BEFORE_FOLD);
}

static void print_table(const PsPrinter *printer, const PsResult *result,
                        const PsTableResult *table)
{
    gboolean drift = ps_findings_count(table->differences, PS_DRIFT) > 0;
    if (printer->verbosity == PS_QUIET && !drift)
        return;
    print_heading(printer, result, table);
    print_findings(printer, table->differences, PS_DRIFT, PS_INDENT, NULL);
    if (printer->verbosity == PS_QUIET)
        return;

    gboolean verbose = printer->verbosity == PS_VERBOSE;
    gboolean for_review = result->dry_run || is_verb(result, "plan");
    gboolean is_new = table->state == PS_STATE_PLANNED || table->state == PS_STATE_MISSING;
    if (table->audit != NULL || (result->has_plan && (verbose || (for_review && is_new))))
        print_layout(printer, result, table);
    ps_print_servers(printer, table);
    if (table == result->pins.table)
        print_pins(printer, result, verbose || (for_review && !result->pins.complete));
    print_findings(printer, table->differences, PS_NOTE, PS_INDENT, NULL);
    print_findings(printer, table->findings, PS_NOTE, PS_INDENT, NULL);
    if (table->audit != NULL && table->audit->better_cuts->len > 0) {
        ps_print_line(printer, PS_TONE_PLAIN, PS_INDENT "better cuts, for the HBase shell:");
        ps_report_better_cuts(printer->file, table, PS_INDENT "  ");
    }
}

static void add_count(GString *summary, guint64 count, const char *noun, const char *rest)
{
    if (count > 0)
        g_string_append_printf(summary, "%s%" G_GUINT64_FORMAT " %s%s%s",
                               summary->len > 0 ? ", " : "", count, noun, ps_plural(count), rest);
}

static void print_summary(const PsPrinter *printer, const PsResult *result)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    gboolean creating = is_verb(result, "create");
    gboolean drift = ps_result_count_findings(result, PS_DRIFT) > 0;
    guint64 regions = 0;
    for (guint i = 0; is_verb(result, "plan") && i < result->tables->len; i++)
        regions += ((const PsTableResult *)result->tables->pdata[i])->splits->len + 1;

    add_count(summary, ps_result_count_tables(result, PS_STATE_PLANNED), "table",
              regions > 0 ? " planned" : " not looked at");
    add_count(summary, regions, "region", "");
    add_count(summary, ps_result_count_tables(result, PS_STATE_CREATED), "table", " created");
    add_count(summary, ps_result_count_tables(result, PS_STATE_MISSING), "table",
              creating ? " to create" : " missing");
    add_count(summary, ps_result_count_tables(result, PS_STATE_UNCHANGED), "table",
              result->has_plan ? " as planned" : " without fault");
    add_count(summary, ps_result_count_tables(result, PS_STATE_DRIFT), "table",
              result->has_plan ? " drifted" : " with faults");
    if (result->dry_run || regions > 0)
        add_count(summary, result->pins.planned - result->pins.present, "UID", " to pin");
    add_count(summary, result->pins.written, "UID", " pinned");
    add_count(summary, ps_result_count_findings(result, PS_WARNING), "warning", "");
    ps_print_line(printer, drift ? PS_TONE_BAD : PS_TONE_STRONG, "%s.%s", summary->str,
                  result->dry_run                ? " Dry run: nothing was written."
                  : creating && !result->changed ? " Nothing was written."
                                                 : "");
}

void ps_report_text(const PsPrinter *printer, const PsResult *result)
{
    gboolean quiet = printer->verbosity == PS_QUIET;
    if (printer->verbosity == PS_VERBOSE && result->server != NULL)
        ps_print_line(printer, PS_TONE_FAINT, "gateway %s", result->server);
    for (guint i = 0; !quiet && i < result->namespaces->len; i++) {
        ps_print(printer, PS_TONE_GOOD, "+ ");
        ps_print_line(printer, PS_TONE_PLAIN, "namespace %s%s",
                      (char *)result->namespaces->pdata[i],
                      i < result->namespaces_created ? ", created" : "");
    }
    for (guint i = 0; i < result->tables->len; i++) {
        const PsTableResult *table = result->tables->pdata[i];
        /* "+" would claim to know that it is missing. */
        if (table->state != PS_STATE_PLANNED || is_verb(result, "plan"))
            print_table(printer, result, table);
    }
    if (quiet || ps_result_count_tables(result, PS_STATE_PLANNED) ==
                     (is_verb(result, "plan") ? 0 : result->tables->len))
        return;
    print_findings(printer, result->findings, PS_NOTE, "", NULL);
    print_summary(printer, result);
}

void ps_report_problems(const PsPrinter *printer, const PsResult *result, gboolean with_notes)
{
    if (with_notes && printer->verbosity > PS_QUIET)
        print_findings(printer, result->findings, PS_NOTE, "", NULL);
    print_findings(printer, result->findings, PS_WARNING, "", NULL);
    for (guint i = 0; i < result->tables->len; i++) {
        const PsTableResult *table = result->tables->pdata[i];
        print_findings(printer, table->findings, PS_WARNING, "", table->schema->name);
    }
    if (result->error != NULL) {
        ps_print(printer, PS_TONE_BAD, "error: ");
        ps_print_line(printer, PS_TONE_PLAIN, "%s", result->error->message);
    }
}
