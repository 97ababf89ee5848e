/* Looks at live tables, and waits for those that HBase is still working on. */
#pragma once

#include "plan/compare.h"
#include "cluster/cluster.h"

/* Follows one table from its create to its last region opening. */
typedef struct {
    const char *table;
    guint regions; /* planned; 0 if unknown */
    PsTableState state;
    guint open_regions;
    gint64 began;
    gint64 advanced; /* when it last came a step further */
    gint64 counted;
} PsWatch;

PsWatch ps_watch_begin(const char *table, guint regions);

/* Updates `state`, and reports progress. */
gboolean ps_watch_look(PsWatch *watch, const PsSession *session, GError **error);

/* Whether the table has stood still for longer than one of its size may. */
gboolean ps_watch_is_overdue(const PsWatch *watch, const PsSession *session);

/* Until the next look: small beside the time that the table has taken already. */
GTimeSpan ps_watch_pause(const PsWatch *watch);

/* Never in PS_TABLE_CHANGING. Regions that stay closed for the session's patience are given as
 * they are. `regions` is the planned count, or 0. */
PsLiveTable *ps_inspect(const PsSession *session, const char *table, guint regions, GError **error);

/* Inspects a planned table, and compares it. */
gboolean ps_inspect_planned(const PsSession *session, PsTableResult *table, PsCompareMode mode,
                            GError **error);

/* The same for all of a plan, with its pinned UIDs. */
gboolean ps_inspect_plan(const PsSession *session, PsResult *result, PsCompareMode mode,
                         GError **error);
