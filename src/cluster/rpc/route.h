/* The direct route: HBase's own RPC, found through ZooKeeper or through HBase's servers. */
#pragma once

#include "cluster/route.h"
#include "net/options.h"
#include "net/quorum.h"

/* Opens no socket. `options` must outlive the connection, which the caller frees through its
 * route. */
PsConnection *ps_direct_connection_new(const PsQuorum *quorum, const PsWireOptions *options,
                                       GCancellable *cancellable);
