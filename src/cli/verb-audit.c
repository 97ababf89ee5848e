#include "cli/connect.h"
#include "cli/inputs.h"
#include "cli/verbs.h"
#include "cluster/jmx.h"
#include "ops/audit.h"
#include "report/shell.h"

static GStrv read_jmx_addresses(const PsRun *run, GError **error)
{
    GStrv given = run->arguments->values[PS_FLAG_JMX];
    g_autofree char *list = given != NULL ? g_strjoinv(",", given) : g_strdup("");
    g_auto(GStrv) addresses = g_strsplit(list, ",", -1);
    for (char **address = addresses; *address != NULL; address++) {
        if (!ps_jmx_check_address(g_strstrip(*address), error)) {
            ps_flag_blame(PS_FLAG_JMX, error);
            return NULL;
        }
    }
    return g_steal_pointer(&addresses);
}

static gboolean run_audit(PsRun *run, GError **error)
{
    PsSurveyScope scope;
    g_auto(GStrv) jmx = read_jmx_addresses(run, error);
    if (jmx == NULL || !ps_run_survey_scope(run, &scope, error) ||
        !ps_run_load_operand(run, (PsSources){.describes_live_tables = TRUE}, error))
        return FALSE;
    g_autoptr(GPtrArray) tables = ps_run_data_tables(run, error);
    if (tables == NULL || !ps_run_connect(run, error))
        return FALSE;
    for (guint i = 0; i < tables->len; i++)
        if (!ps_audit_table(&run->session, run->result, tables->pdata[i], scope, error))
            return FALSE;
    return *jmx == NULL || ps_audit_requests(&run->session, run->result, (const char *const *)jmx,
                                             &run->wire, error);
}

static void print_better_cuts(const PsRun *run)
{
    for (guint i = 0; i < run->result->tables->len; i++)
        ps_report_better_cuts(stdout, run->result->tables->pdata[i], "");
}

const PsVerb ps_verb_audit = {
    "audit",
    "[SPEC]",
    1,
    "judge a live OpenTSDB table by its keys and load",
    "Judges the regions of a live data table by OpenTSDB's key layout and its load.\n"
    "Exits 3 for a fault. Changes nothing: `--format shell` prints better cuts.",
    NULL,
    PS_FLAGS_TABLE | PS_FLAGS_CONF | PS_FLAGS_SIZE | PS_FLAGS_LOAD | PS_FLAGS_SURVEY |
        PS_FLAGS_AUDIT | PS_FLAGS_ONLINE,
    (const char *const[]){"text", "json", "shell", NULL},
    run_audit,
    print_better_cuts,
};
