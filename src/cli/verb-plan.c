#include "cli/inputs.h"
#include "cli/verbs.h"
#include "report/spec-writer.h"
#include "base/error.h"
#include "report/shell.h"

static gboolean run_plan(PsRun *run, GError **error)
{
    PsResult *result = run->result;
    if (!ps_run_plan(run, error))
        return FALSE;
    if (ps_run_prints(run, "keys") && result->tables->len > 1)
        return ps_fail(error, PS_ERROR_USAGE,
                       "--format keys is for one table, and the plan has %u; choose with --table",
                       result->tables->len);
    if (ps_run_prints(run, "shell") && result->pins.table != NULL)
        ps_findings_add(result->findings, PS_WARNING, "uids-not-pinned",
                        "shell statements do not pin UIDs; run `create` after them, before any TSD "
                        "starts");
    if (ps_run_prints(run, "spec") && !(result->document = ps_spec_write_frozen(result, error)))
        return FALSE;
    return ps_run_check_warnings(run, error);
}

static void print_plan(const PsRun *run)
{
    if (ps_run_prints(run, "shell"))
        ps_report_shell(stdout, run->result);
    else if (ps_run_prints(run, "keys"))
        ps_report_keys(stdout, run->result->tables->pdata[0]);
    else
        ps_verb_print_document(run);
}

const PsVerb ps_verb_plan = {
    "plan",
    "[SPEC]",
    1,
    "show the regions that a spec gives, offline",
    "Computes the regions, reviews them and forecasts their load. Opens no socket.\n"
    "`--format spec` freezes the plan; `shell` and `keys` are for the HBase shell.",
    "fail on warnings",
    /* It ignores --server, so that one command line serves plan, create and verify. */
    PS_FLAGS_FOR_PLANS | PS_FLAGS_SERVER,
    (const char *const[]){"text", "json", "shell", "keys", "spec", NULL},
    run_plan,
    print_plan,
};
