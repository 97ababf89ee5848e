/* What the master knows of the servers, and its switches. cluster/servers.h describes the route's
 * functions. */
#pragma once

#include "cluster/rpc/client.h"

GPtrArray *ps_rpc_read_servers(PsConnection *connection, const char *table, GError **error);
gboolean ps_rpc_read_switches(PsConnection *connection, PsSwitches *switches, GError **error);
gboolean ps_rpc_scan_catalog(PsConnection *connection, GError **error);

/* That part of the cluster's status, owned by `arena`. An older master sends all of it. */
const Hb__ClusterStatus *ps_rpc_read_status(PsRpc *rpc, Hb__Option part, PsArena *arena,
                                            GError **error);

/* Whether the master has a coprocessor, whose class is named without its package. */
gboolean ps_rpc_master_loads(PsRpc *rpc, const char *coprocessor, gboolean *loads, GError **error);

/* Returns "host:port" to the Hb__ServerName, which `arena` owns. The caller frees the table. */
GHashTable *ps_rpc_list_live_servers(PsRpc *rpc, PsArena *arena, GError **error);

/* The load that a server last reported to the master, owned by `arena`. */
const Hb__ServerLoad *ps_rpc_decode_server_load(const PsRpc *rpc, const Hb__LiveServerInfo *server,
                                                PsArena *arena, GError **error);
