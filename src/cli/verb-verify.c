#include "cli/connect.h"
#include "cli/inputs.h"
#include "cli/verbs.h"
#include "ops/inspect.h"

static gboolean run_verify(PsRun *run, GError **error)
{
    PsCompareMode mode = {.strict = ps_run_has(run, PS_FLAG_STRICT)};
    return ps_run_plan(run, error) && ps_run_connect(run, error) &&
           ps_inspect_plan(&run->session, run->result, mode, error);
}

const PsVerb ps_verb_verify = {
    "verify",
    "[SPEC]",
    1,
    "compare live tables with the spec",
    "Compares boundaries byte for byte, declared settings and pinned UIDs.\n"
    "Exits 3 if they have drifted. Writes nothing.",
    "extra boundaries and families are drift too",
    PS_FLAGS_FOR_PLANS | PS_FLAGS_ONLINE,
    (const char *const[]){"text", "json", NULL},
    run_verify,
};
