#include "cli/inputs.h"

#include "input/spec-split.h"
#include "base/error.h"
#include "plan/plan.h"
#include "model/schema-rules.h"
#include "base/text.h"

/* The present hour may have only just begun. */
#define DEFAULT_HOURS 2
#define MOST_HOURS (24 * 366)
#define DEFAULT_MAX_ROWS 5000000

static guint32 present_hour(void)
{
    return (guint32)(g_get_real_time() / G_TIME_SPAN_HOUR * PS_HOUR_SECONDS);
}

/* Without a spec or an opentsdb.conf there is nothing to narrow, so --table names the table. */
static gboolean table_flag_names_table(const PsRun *run, gboolean has_spec)
{
    return !has_spec && !ps_run_has(run, PS_FLAG_OPENTSDB_CONF);
}

gboolean ps_run_load_spec(PsRun *run, PsSources sources, GError **error)
{
    const char *regions = ps_run_text(run, PS_FLAG_REGIONS);
    const char *range = ps_run_text(run, PS_FLAG_UID_RANGE);
    if (regions != NULL && !ps_parse_regions(regions, &sources.regions, error))
        return ps_flag_blame(PS_FLAG_REGIONS, error);
    if (range != NULL && !ps_parse_uid_range(range, &sources.range, error))
        return ps_flag_blame(PS_FLAG_UID_RANGE, error);
    sources.conf_path = ps_run_text(run, PS_FLAG_OPENTSDB_CONF);
    sources.inventory_path = ps_run_text(run, PS_FLAG_INVENTORY);
    sources.compression = ps_run_text(run, PS_FLAG_COMPRESSION);
    sources.assign_uids = ps_run_has(run, PS_FLAG_ASSIGN_UIDS);
    if (table_flag_names_table(run, sources.spec != NULL))
        sources.data_table = ps_run_text(run, PS_FLAG_TABLE);

    PsSpec *spec = ps_spec_load(&sources, error);
    if (spec != NULL)
        ps_result_take_spec(run->result, spec);
    return spec != NULL;
}

gboolean ps_run_load_operand(PsRun *run, PsSources sources, GError **error)
{
    g_autoptr(PsInput) spec = NULL;
    if (run->operands[0] != NULL && (spec = ps_input_open(run->operands[0], error)) == NULL)
        return FALSE;
    sources.spec = spec;
    return ps_run_load_spec(run, sources, error);
}

gboolean ps_run_plan(PsRun *run, GError **error)
{
    GStrv only = run->arguments->values[PS_FLAG_TABLE];
    if (table_flag_names_table(run, run->operands[0] != NULL)) {
        if (!ps_run_has(run, PS_FLAG_UID_RANGE) && !ps_run_has(run, PS_FLAG_REGIONS) &&
            !ps_run_has(run, PS_FLAG_INVENTORY))
            return ps_fail(error, PS_ERROR_USAGE,
                           "which tables? Give a spec, or --opentsdb-conf FILE, or --uid-range "
                           "LAST --regions N; `hbase-presplit init` prints a starter spec");
        if (only != NULL && g_strv_length(only) > 1)
            return ps_fail(error, PS_ERROR_USAGE,
                           "without a spec, --table names the one data table; give it once");
        only = NULL;
    }
    run->result->has_plan = TRUE;
    return ps_run_load_operand(run, (PsSources){0}, error) &&
           ps_plan(run->result, (const char *const *)only, present_hour(), error);
}

gboolean ps_run_check_warnings(const PsRun *run, GError **error)
{
    guint warnings = ps_result_count_findings(run->result, PS_WARNING);
    return warnings == 0 || !ps_run_has(run, PS_FLAG_STRICT) ||
           ps_fail(error, PS_ERROR_WARNINGS, "the plan has %u warning%s, and --strict allows none",
                   warnings, ps_plural(warnings));
}

/* A live table need not be in the spec, which may give no more than the key layout. */
static PsTableSpec *find_or_add_table(PsSpec *spec, const char *name, GError **error)
{
    for (guint i = 0; i < spec->tables->len; i++) {
        PsTableSpec *table = spec->tables->pdata[i];
        if (!g_str_equal(table->schema->name, ps_table_name_canonical(name)))
            continue;
        if (table->role != PS_ROLE_NONE && !ps_role_holds_points(table->role))
            return ps_fail_null(error, PS_ERROR_USAGE,
                                "%s is OpenTSDB's %s table, and holds no points", name,
                                ps_role_names[table->role]);
        return table;
    }
    if (ps_check_table_name(name, error))
        return ps_spec_add_table(spec, name, NULL);
    ps_flag_blame(PS_FLAG_TABLE, error);
    return NULL;
}

GPtrArray *ps_run_data_tables(PsRun *run, GError **error)
{
    PsSpec *spec = run->result->spec;
    const PsTableSpec *data = ps_spec_find_role(spec, PS_ROLE_DATA);
    if (data == NULL && spec->tables->len == 1)
        data = spec->tables->pdata[0];
    char *own[] = {data != NULL ? data->schema->name : spec->opentsdb.table_names[PS_ROLE_DATA],
                   NULL};
    GStrv names = ps_run_has(run, PS_FLAG_TABLE) ? run->arguments->values[PS_FLAG_TABLE] : own;

    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    for (; *names != NULL; names++) {
        PsTableSpec *table = find_or_add_table(spec, *names, error);
        if (table == NULL)
            return NULL;
        if (!g_ptr_array_find(tables, table, NULL))
            g_ptr_array_add(tables, table);
    }
    return g_steal_pointer(&tables);
}

gboolean ps_run_survey_scope(const PsRun *run, PsSurveyScope *scope, GError **error)
{
    guint max_rows = DEFAULT_MAX_ROWS;
    *scope = (PsSurveyScope){DEFAULT_HOURS, .now = present_hour()};
    gboolean valid =
        ps_arguments_count(run->arguments, PS_FLAG_HOURS, MOST_HOURS, &scope->hours, error) &&
        ps_arguments_count(run->arguments, PS_FLAG_MAX_ROWS, G_MAXINT32, &max_rows, error);
    scope->max_rows = max_rows;
    return valid;
}
