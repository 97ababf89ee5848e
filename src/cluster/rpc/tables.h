/* The route's reads of tables and namespaces. cluster/route.h describes them. */
#pragma once

#include "cluster/rpc/client.h"

GPtrArray *ps_rpc_list_tables(PsConnection *connection, GError **error);
gboolean ps_rpc_has_namespace(PsConnection *connection, const char *name, gboolean *exists,
                              GError **error);
gboolean ps_rpc_read_states(PsConnection *connection, PsLiveTable *const *tables, guint count,
                            GError **error);
gboolean ps_rpc_read_schemas(PsConnection *connection, PsLiveTable *const *tables, guint count,
                             GError **error);
gboolean ps_rpc_read_namespace(PsConnection *connection, const char *name, GTree **properties,
                               GError **error);

/* These two give the descriptor as HBase sent it, owned by `arena`, for an alter to send back. */

/* Sets `descriptor` to NULL if there is no such namespace. */
gboolean ps_rpc_describe_namespace(PsRpc *rpc, const char *name, PsArena *arena,
                                   Hb__NamespaceDescriptor **descriptor, GError **error);
Hb__TableSchema *ps_rpc_describe_table(PsRpc *rpc, const char *table, PsArena *arena,
                                       GError **error);
