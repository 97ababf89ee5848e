/* A live table's regions and load, server by server. */
#pragma once

#include "plan/result.h"

typedef struct {
    const char *name; /* borrowed from the table */
    guint regions;
    double share; /* of the load, in an audit */
    guint64 reads;
    guint64 writes;
    gboolean counts; /* in an audit: the table's regions should be spread over it too */
} PsServerLoad;

/* PsServerLoad, by name. Empty unless the table is live and enabled. An audit also lists the
 * servers that count and hold none of it. */
GArray *ps_table_result_servers(const PsTableResult *table);
