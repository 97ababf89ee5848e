/* The route through HBase's Thrift2 gateway. */
#pragma once

#include "cluster/route.h"
#include "net/options.h"

/* Checks the address and the options, and opens no socket. `options` must outlive the connection,
 * which the caller frees through its route. */
PsConnection *ps_thrift_connection_new(const PsWireOptions *options, GCancellable *cancellable,
                                       GError **error);
