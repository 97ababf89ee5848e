/* Reading which tables there are, and what they are like. Each call bears with faults that pass. */
#pragma once

#include "cluster/cluster.h"

/* Returns the canonical names of all tables outside the system namespace, sorted. */
GPtrArray *ps_cluster_list_tables(const PsCluster *cluster, GError **error);

gboolean ps_cluster_has_namespace(const PsCluster *cluster, const char *name, gboolean *exists,
                                  GError **error);

/* Sets `properties` to values that the caller frees, or to NULL if there is no such namespace. It
 * needs more rights than ps_cluster_has_namespace. */
gboolean ps_cluster_read_namespace(const PsCluster *cluster, const char *name, GTree **properties,
                                   GError **error);

/* Sets each table's `state`. It is cheap enough to poll. */
gboolean ps_cluster_read_states(const PsCluster *cluster, PsLiveTable *const *tables, guint count,
                                GError **error);

/* Replaces the `schema` and `regions` of each table that is not absent. One that has gone meanwhile
 * becomes absent. One that the user may not describe gets its `denial`, and its regions all the
 * same. `regions` stays NULL where hbase:meta shows a hole or an overlap. */
gboolean ps_cluster_read_tables(const PsCluster *cluster, PsLiveTable *const *tables, guint count,
                                GError **error);

/* For progress: works in the middle of a create. */
gboolean ps_cluster_count_open_regions(const PsCluster *cluster, const char *table, guint *count,
                                       GError **error);
