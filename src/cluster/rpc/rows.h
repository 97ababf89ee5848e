/* The route's reads and writes of cells. cluster/route.h describes them. */
#pragma once

#include "cluster/route.h"

gboolean ps_rpc_scan_meta(PsConnection *connection, PsMetaScan *scans, guint count, GError **error);
GPtrArray *ps_rpc_scan(PsConnection *connection, const PsScan *scan, GError **error);
GPtrArray *ps_rpc_get(PsConnection *connection, const PsColumn *column, const GPtrArray *rows,
                      GError **error);
gboolean ps_rpc_increment(PsConnection *connection, const PsColumn *column, GBytes *row,
                          gint64 amount, gint64 *result, GError **error);
gboolean ps_rpc_put_if_absent(PsConnection *connection, const PsColumn *column,
                              const GPtrArray *rows, const GPtrArray *values, gboolean *stored,
                              GError **error);
