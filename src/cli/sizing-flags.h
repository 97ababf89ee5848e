/* What --servers and --points-per-second add to a run. */
#pragma once

#include "cli/run.h"

/* Sizes the data table of the spec that is loaded, if the flags ask for that. */
gboolean ps_run_size(PsRun *run, GError **error);

/* ps_run_plan, with the sizing and its warnings. Flags that ask for a recommendation and give no
 * count of regions to plan get the recommendation alone, and no table. */
gboolean ps_run_plan_and_size(PsRun *run, GError **error);

/* In a dry run on a route that sees the servers, gives the same findings as notes. */
gboolean ps_run_note_server_fit(PsRun *run, GError **error);
