/* The file that --output names. */
#pragma once

#include "cli/run.h"

/* Replaces the file with `text` atomically, and returns once that is on the disk. After a failure
 * the file is as it was. A symbolic link is followed, and stays. */
gboolean ps_run_write_output(const PsRun *run, const char *text, GError **error);
