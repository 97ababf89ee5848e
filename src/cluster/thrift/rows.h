/* Reading and writing cells through the gateway. gateway.h has the rules of a connection. */
#pragma once

#include "cluster/cells.h"
#include "cluster/thrift/gateway.h"

/* One stateless call that stays out of the block cache. Returns PsRow; fewer than `limit` only
 * where the range ends. */
GPtrArray *ps_gateway_scan(PsGateway *gateway, const PsScan *scan, GError **error);

/* The value (GBytes) of `column` in each of `rows`, in their order; NULL where there is none. Any
 * number of rows: it sends them in batches. */
GPtrArray *ps_gateway_get(PsGateway *gateway, const PsColumn *column, const GPtrArray *rows,
                          GError **error);

/* Atomic. */
gboolean ps_gateway_increment(PsGateway *gateway, const PsColumn *column, GBytes *row,
                              gint64 amount, gint64 *result, GError **error);

/* Atomic: stores `value` if the cell holds `expected`, or is absent when that is NULL. */
gboolean ps_gateway_check_and_put(PsGateway *gateway, const PsColumn *column, GBytes *row,
                                  GBytes *expected, GBytes *value, gboolean *stored,
                                  GError **error);
