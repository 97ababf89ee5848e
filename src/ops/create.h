/* Makes what a plan has and the cluster lacks. */
#pragma once

#include "plan/result.h"
#include "cluster/cluster.h"

/* Checks every table first, and writes nothing in a dry run or if any has drifted. Drift is in the
 * result, and is no failure. */
gboolean ps_create(const PsSession *session, PsResult *result, GError **error);
