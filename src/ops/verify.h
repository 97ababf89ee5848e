/* Compares a whole plan with the cluster. Nothing here writes. */
#pragma once

#include "ops/inspect.h"

/* Inspects and compares every table of the result, and checks its pinned UIDs. Drift is in the
 * result, and is no failure. */
gboolean ps_verify(const PsCluster *cluster, PsResult *result, PsCompareMode mode, GError **error);
