#include "cli/inputs.h"
#include "cli/verbs.h"
#include "report/starter-spec.h"

static gboolean run_init(PsRun *run, GError **error)
{
    if (!ps_run_load_spec(run, (PsSources){.describes_live_tables = TRUE}, error))
        return FALSE;
    /* Not the environment's server: the spec may be meant for another place. */
    run->result->document = ps_starter_spec(run->result->spec, ps_run_text(run, PS_FLAG_SERVER));
    return TRUE;
}

const PsVerb ps_verb_init = {
    "init",
    "",
    0,
    "print a commented starter spec",
    "Prints a commented spec to start from, filled in from the flags.",
    NULL,
    PS_FLAGS_CONF | PS_FLAGS_SIZE | PS_FLAGS_CODEC | PS_FLAGS_SERVER,
    (const char *const[]){"spec", "json", NULL},
    run_init,
    ps_verb_print_document,
};
