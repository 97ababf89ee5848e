/* What differs when scripts/create_table.sh runs us, for someone who has variables and no spec. */
#pragma once

#include "plan/result.h"

gboolean ps_drop_in_is_running(void);

/* Returns the folder in which `hbase shell` would look for hbase-site.xml. NULL if the variables
 * name none, or if this is no such run. */
const char *ps_drop_in_conf_folder(void);

/* In such a run, makes the findings name the script's variables in place of the spec. */
void ps_drop_in_reword(PsResult *result);
