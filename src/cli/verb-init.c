#include "cli/inputs.h"
#include "cli/sizing-flags.h"
#include "cli/verbs.h"
#include "report/starter-spec.h"

static gboolean run_init(PsRun *run, GError **error)
{
    if (!ps_run_load_spec(run, (PsSources){.describes_live_tables = TRUE}, error) ||
        !ps_run_size(run, error))
        return FALSE;
    /* Not the environment's server: the spec may be meant for another place. */
    run->result->document =
        ps_starter_spec(run->result, ps_run_text(run, PS_FLAG_SERVER),
                        (const char *const *)run->arguments->values[PS_FLAG_INVENTORY]);
    return TRUE;
}

const PsVerb ps_verb_init = {
    .name = "init",
    .operands = "",
    .most_operands = 0,
    .summary = "print a commented starter spec",
    .details = "Prints a commented spec to start from, filled in from the flags.\n"
               "With --servers it holds the recommended regions, and the arithmetic.",
    .flag_groups = PS_FLAGS_CONF | PS_FLAGS_SIZE | PS_FLAGS_CODEC | PS_FLAGS_LOAD |
                   PS_FLAGS_SIZING | PS_FLAGS_SERVER,
    .formats = (const char *const[]){"spec", "json", NULL},
    .run = run_init,
    .print = ps_verb_print_document,
};
