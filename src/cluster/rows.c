#include "cluster/rows.h"

GPtrArray *ps_cluster_scan(const PsCluster *cluster, const PsScan *scan, GError **error)
{
    PS_RETURN_RETRIED(cluster, error, scan, scan);
}

GPtrArray *ps_cluster_get(const PsCluster *cluster, const PsColumn *column, const GPtrArray *rows,
                          GError **error)
{
    PS_RETURN_RETRIED(cluster, error, get, column, rows);
}

gboolean ps_cluster_increment(const PsCluster *cluster, const PsColumn *column, GBytes *row,
                              gint64 amount, gint64 *result, GError **error)
{
    return cluster->connection->route->increment(cluster->connection, column, row, amount, result,
                                                 error);
}

gboolean ps_cluster_put_if_absent(const PsCluster *cluster, const PsColumn *column,
                                  const GPtrArray *rows, const GPtrArray *values, gboolean *stored,
                                  GError **error)
{
    if (ps_cluster_batches_puts(cluster))
        return cluster->connection->route->put_if_absent(cluster->connection, column, rows, values,
                                                         stored, error);
    for (guint i = 0; i < rows->len; i++)
        if (!cluster->connection->route->check_and_put(cluster->connection, column, rows->pdata[i],
                                                       NULL, values->pdata[i], &stored[i], error))
            return FALSE;
    return TRUE;
}
