/* Reading many tables in few calls, as cluster/route.h describes it.
 *
 * The calls share one connection: a gateway leaves those beyond its 16 threads waiting. */
#pragma once

#include "cluster/cells.h"
#include "cluster/thrift/gateway.h"

gboolean ps_gateway_read_states(PsGateway *gateway, PsLiveTable *const *tables, guint count,
                                GError **error);
gboolean ps_gateway_read_schemas(PsGateway *gateway, PsLiveTable *const *tables, guint count,
                                 GError **error);
gboolean ps_gateway_scan_meta(PsGateway *gateway, PsMetaScan *scans, guint count, GError **error);
