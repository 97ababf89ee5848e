#include <stdio.h>

#include "cli/connect.h"
#include "cli/inputs.h"
#include "cli/verbs.h"
#include "input/inventory-file.h"
#include "input/point-counts.h"
#include "base/error.h"
#include "ops/audit.h"

static void report_bytes(guint64 bytes, gpointer progress)
{
    g_autofree char *activity = g_strdup_printf("%" G_GUINT64_FORMAT " MiB read", bytes >> 20);
    ps_progress_set(progress, activity);
}

/* `first` is the first of `paths`, if that is open already. */
static gboolean tally_files(PsRun *run, const char *const *paths, PsInput *first, GError **error)
{
    PsOpenTsdb *opentsdb = &run->result->spec->opentsdb;
    gboolean width_is_known = opentsdb->declared || opentsdb->conf_path != NULL;
    g_autoptr(PsTally) tally = ps_tally_new(width_is_known ? opentsdb->layout.metric_width : 0);
    tally->report = report_bytes;
    tally->report_data = run->progress;
    for (guint i = 0; paths[i] != NULL; i++) {
        g_autoptr(PsInput) opened = i == 0 && first ? NULL : ps_input_open(paths[i], error);
        PsInput *input = i == 0 && first ? first : opened;
        if (input == NULL || !ps_tally_read(tally, input, error))
            return FALSE;
    }
    if (tally->metric_width != 0)
        opentsdb->layout.metric_width = tally->metric_width;
    run->result->inventory = ps_tally_finish(tally, error);
    return run->result->inventory != NULL;
}

static gboolean survey_live_table(PsRun *run, GError **error)
{
    PsSurveyScope scope;
    g_autoptr(GPtrArray) tables = ps_run_data_tables(run, error);
    if (tables == NULL || !ps_run_survey_scope(run, &scope, error))
        return FALSE;
    if (tables->len > 1)
        return ps_fail(error, PS_ERROR_USAGE, "an inventory is of one table; give --table once");
    if (ps_run_server(run) == NULL)
        return ps_fail(error, PS_ERROR_USAGE,
                       "give files of points to count (- for standard input), or --server to read "
                       "the live table");
    const PsTableSpec *table = tables->pdata[0];
    return ps_run_connect(run, error) &&
           ps_take_live_inventory(&run->session, run->result, table->schema->name, scope, error);
}

static gboolean run_inventory(PsRun *run, GError **error)
{
    g_autoptr(PsInput) first = NULL;
    gboolean is_spec = FALSE;
    if (run->operands[0] != NULL && ((first = ps_input_open(run->operands[0], error)) == NULL ||
                                     !ps_input_is_spec(first, &is_spec, error)))
        return FALSE;
    PsSources sources = {is_spec ? first : NULL, .describes_live_tables = TRUE,
                         .skip_inventory = TRUE};
    const char *const *paths = run->operands + is_spec;
    if (!ps_run_load_spec(run, sources, error))
        return FALSE;
    if (*paths == NULL)
        return survey_live_table(run, error);
    if (ps_run_has(run, PS_FLAG_HOURS) || ps_run_has(run, PS_FLAG_MAX_ROWS))
        return ps_fail(error, PS_ERROR_USAGE,
                       "--hours and --max-rows are for a live table; files are counted whole");
    return tally_files(run, paths, is_spec ? NULL : first, error);
}

static void print_inventory(const PsRun *run)
{
    g_autoptr(GString) csv = ps_inventory_file_format(
        run->result->inventory, run->result->spec->opentsdb.layout.metric_width);
    fwrite(csv->str, 1, csv->len, stdout);
}

const PsVerb ps_verb_inventory = {
    "inventory",
    "[SPEC] [FILE...]",
    G_MAXUINT,
    "measure the load of each metric, from files or the live table",
    "Prints a CSV of metric, load and UID. It counts the points in import files and\n"
    "`put` lines, gzipped or not, and takes UIDs from the output of `tsdb uid grep`.\n"
    "Without a file it counts each metric's series in the live data table.",
    NULL,
    PS_FLAGS_TABLE | PS_FLAGS_CONF | PS_FLAGS_SURVEY | PS_FLAGS_ONLINE,
    (const char *const[]){"csv", "json", NULL},
    run_inventory,
    print_inventory,
};
