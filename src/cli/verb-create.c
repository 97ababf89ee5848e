#include "cli/connect.h"
#include "cli/inputs.h"
#include "cli/verbs.h"
#include "ops/create.h"

static gboolean run_create(PsRun *run, GError **error)
{
    run->result->dry_run = ps_run_has(run, PS_FLAG_DRY_RUN);
    return ps_run_plan(run, error) && ps_run_check_warnings(run, error) &&
           ps_run_connect(run, error) && ps_create(&run->session, run->result, error);
}

const PsVerb ps_verb_create = {
    "create",
    "[SPEC]",
    1,
    "create the tables that are missing, and read them back",
    "Creates the missing namespaces, tables and pinned UIDs, and reads them back.\n"
    "Writes nothing if a table has drifted. Never alters or drops. A rerun is safe.",
    "fail on warnings, before anything is sent",
    PS_FLAGS_FOR_PLANS | PS_FLAGS_CREATE | PS_FLAGS_ONLINE,
    (const char *const[]){"text", "json", NULL},
    run_create,
};
