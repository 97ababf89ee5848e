/* Reads a running OpenTSDB installation, to be written as a spec. */
#pragma once

#include "cluster/cluster.h"
#include "plan/result.h"

/* Adds the live tables that the result's spec names, with their roles, and the metric UIDs as pins.
 * A missing table is left out with a note, but the run fails if all are missing. */
gboolean ps_read_installation(const PsCluster *cluster, PsResult *result, GError **error);
