/* Reads live tables into a result. */
#pragma once

#include "plan/result.h"
#include "cluster/cluster.h"

/* `names` ends with NULL. Without any, it reads every table outside the system namespace. */
gboolean ps_read_live_tables(const PsSession *session, const char *const *names, PsResult *result,
                             GError **error);
