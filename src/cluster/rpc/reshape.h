/* Splitting, merging and moving regions. */
#pragma once

#include "cluster/rpc/procedure.h"

/* Returns when HBase has done it. HBase 1 merges only the first two regions of a request.
 * PS_ERROR_NOT_READY if HBase will not do it just now. */
gboolean ps_rpc_reshape(PsJob *job, GError **error);
