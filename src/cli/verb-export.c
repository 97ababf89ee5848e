#include "cli/connect.h"
#include "cli/verbs.h"
#include "report/spec-writer.h"
#include "model/schema-rules.h"
#include "ops/export.h"

static gboolean run_export(PsRun *run, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)run->operands);
    if (ps_run_has(run, PS_FLAG_TABLE))
        g_strv_builder_addv(builder, (const char **)run->arguments->values[PS_FLAG_TABLE]);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    for (char **name = names; *name != NULL; name++)
        if (!ps_check_table_name(*name, error))
            return FALSE;
    return ps_run_connect(run, error) &&
           ps_read_live_tables(&run->session, (const char *const *)names, run->result, error) &&
           (run->result->document = ps_spec_write_export(run->result, error)) != NULL;
}

const PsVerb ps_verb_export = {
    "export",
    "[TABLE...]",
    G_MAXUINT,
    "print live tables as a spec",
    "Prints the families, settings and boundaries of live tables as a spec.\n"
    "Without a name, it takes every table outside the system namespace.",
    NULL,
    PS_FLAGS_TABLE | PS_FLAGS_ONLINE,
    (const char *const[]){"spec", "json", NULL},
    run_export,
    ps_verb_print_document,
};
