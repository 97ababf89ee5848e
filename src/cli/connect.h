/* From flags and the environment to a connection to the cluster. */
#pragma once

#include "cli/run.h"

/* Comes after all input is read and checked. From here on, a signal ends the run with a report. */
gboolean ps_run_connect(PsRun *run, GError **error);

/* Harmless without a connection. */
void ps_run_disconnect(PsRun *run);
