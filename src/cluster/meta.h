/* Regions and their servers, from hbase:meta, which every user may read. Each call is one attempt.
 */
#pragma once

#include "cluster/route.h"

/* Sets each table's `regions`, which is NULL before: primary replicas only, in key order, covering
 * every key exactly once. One without a server is among them, and is not open. They stay NULL where
 * the rows show a hole or an overlap, as during a split or a merge. */
gboolean ps_meta_list_regions(PsConnection *connection, PsLiveTable *const *tables, guint count,
                              GError **error);

/* For progress: works in the middle of a create. */
gboolean ps_meta_count_open_regions(PsConnection *connection, const char *table, guint *count,
                                    GError **error);

/* Returns PsServer, by name, for each server that has a region of any table open. */
GPtrArray *ps_meta_list_servers(PsConnection *connection, GError **error);
