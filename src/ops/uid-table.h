/* The metric cells of OpenTSDB's UID table. Each call bears with faults that pass. */
#pragma once

#include "opentsdb/inventory.h"
#include "cluster/thrift/rows.h"
#include "cluster/cluster.h"

typedef struct {
    PsColumn uids;  /* forward cells, by name, and the counter */
    PsColumn names; /* reverse cells, by UID */
    guint width;
} PsUidTable;

/* Borrows `name`. */
PsUidTable ps_uid_table(const char *name, guint width);

/* GBytes or NULL for each of `rows`. */
GPtrArray *ps_uid_table_get(const PsSession *session, const PsColumn *column, const GPtrArray *rows,
                            GError **error);

/* The last UID that was issued. */
gboolean ps_uid_table_read_counter(const PsSession *session, const PsUidTable *table,
                                   guint64 *counter, GError **error);

/* The counter's row. */
GBytes *ps_uid_table_counter_row(void);

/* Fails if the table's metrics have UIDs of another width. */
gboolean ps_uid_table_check_width(const PsSession *session, const PsUidTable *table,
                                  GError **error);

/* Every metric, with no load, sorted by UID. Empty, and a note in `findings`, if the table is
 * missing or disabled. */
PsInventory *ps_uid_table_read_metrics(const PsSession *session, const PsUidTable *table,
                                       GPtrArray *findings, GError **error);
