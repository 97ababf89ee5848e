/* The servers among which a table's regions should be spread. */
#pragma once

#include "cluster/cluster.h"

/* Returns PsServer, by name, for each live server of the table's group that is not being drained.
 * A gateway can tell only the servers that hbase:meta names. `table` is NULL for one that is still
 * to be made. The caller frees the array. */
GPtrArray *ps_read_counted_servers(const PsCluster *cluster, const char *table, GError **error);

/* Looks again until it has seen a server for each region that was on the move. */
gboolean ps_locate_moving_regions(const PsCluster *cluster, PsLiveTable *table, GError **error);
