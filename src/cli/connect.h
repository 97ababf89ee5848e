/* From flags and the environment to a session with the gateway. */
#pragma once

#include "cli/run.h"

/* The gateway that --server, the environment or the spec names, in that order; or NULL. */
const char *ps_run_server(const PsRun *run);

/* Comes after all input is read and checked. From here on, a signal ends the run with a report. */
gboolean ps_run_connect(PsRun *run, GError **error);

/* Harmless without a connection. */
void ps_run_disconnect(PsRun *run);
