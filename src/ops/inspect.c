#include "ops/inspect.h"

#include "base/error.h"
#include "ops/pins.h"

/* The master writes every region's files before anything shows. This is ten times what that takes
 * on two cores. */
#define TIME_PER_REGION (100 * G_TIME_SPAN_MILLISECOND)

#define SHORTEST_PAUSE (20 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE G_TIME_SPAN_SECOND
#define PAUSES_IN_WAIT 50

/* Counting reads a row a region, which competes with the master's own work. */
#define COUNT_EVERY G_TIME_SPAN_SECOND
#define COUNT_TIME_PER_REGION (G_TIME_SPAN_MILLISECOND / 2)

PsWatch ps_watch_begin(const char *table, guint regions)
{
    gint64 now = g_get_monotonic_time();
    return (PsWatch){table, regions, PS_TABLE_ABSENT, 0, now, now, now};
}

static gboolean look_once(PsWatch *watch, PsGateway *gateway, GError **error)
{
    PsTableState before = watch->state;
    if (!ps_gateway_table_state(gateway, watch->table, &watch->state, error))
        return FALSE;
    gint64 now = g_get_monotonic_time();
    if (watch->state != PS_TABLE_CHANGING)
        return TRUE;
    if (before == PS_TABLE_ABSENT)
        watch->advanced = now;
    if (now - watch->counted < COUNT_EVERY + watch->regions * COUNT_TIME_PER_REGION)
        return TRUE;

    guint open = 0;
    if (!ps_gateway_count_open_regions(gateway, watch->table, &open, error))
        return FALSE;
    watch->counted = now;
    if (open > watch->open_regions) {
        watch->open_regions = open;
        watch->advanced = now;
    }
    return TRUE;
}

gboolean ps_watch_look(PsWatch *watch, const PsSession *session, GError **error)
{
    PsAttempts attempts = ps_attempts_begin(session);
    while (!look_once(watch, session->gateway, &attempts.cause))
        if (!ps_attempts_again(&attempts, error))
            return FALSE;
    if (watch->state == PS_TABLE_CHANGING && watch->regions > 0)
        ps_session_report(session, "%s: %u of %u regions open", watch->table, watch->open_regions,
                          watch->regions);
    else if (watch->state == PS_TABLE_CHANGING)
        ps_session_report(session, "%s: waiting until HBase has done with it", watch->table);
    return TRUE;
}

gboolean ps_watch_is_overdue(const PsWatch *watch, const PsSession *session)
{
    return g_get_monotonic_time() - watch->advanced >
           ps_session_patience(session) + watch->regions * TIME_PER_REGION;
}

GTimeSpan ps_watch_pause(const PsWatch *watch)
{
    GTimeSpan pause = (g_get_monotonic_time() - watch->began) / PAUSES_IN_WAIT;
    return CLAMP(pause, SHORTEST_PAUSE, LONGEST_PAUSE);
}

static gboolean wait_until_settled(PsWatch *watch, const PsSession *session, GError **error)
{
    while (ps_watch_look(watch, session, error)) {
        if (watch->state != PS_TABLE_CHANGING)
            return TRUE;
        if (ps_watch_is_overdue(watch, session))
            return ps_fail(error, PS_ERROR_TIMEOUT,
                           "HBase is still creating, enabling or disabling %s; run again, or pass "
                           "a longer --wait",
                           watch->table);
        if (!ps_session_sleep(session, ps_watch_pause(watch), error))
            return FALSE;
    }
    return FALSE;
}

/* Leaves `regions` NULL, with no error, where hbase:meta can be read but shows no whole table. */
static gboolean read_regions(PsGateway *gateway, const char *table, GPtrArray **regions,
                             GError **error)
{
    g_autoptr(GError) cause = NULL;
    guint open = 0;
    *regions = ps_gateway_read_regions(gateway, table, &cause);
    if (*regions != NULL)
        return TRUE;
    return ps_error_is(cause, PS_ERROR_NOT_READY)
               ? ps_gateway_count_open_regions(gateway, table, &open, error)
               : ps_fail_with(error, &cause);
}

static PsLiveTable *read_table(PsGateway *gateway, const PsWatch *watch, GError **error)
{
    g_autoptr(PsLiveTable) live = g_new0(PsLiveTable, 1);
    g_autoptr(GError) cause = NULL;
    if (watch->state == PS_TABLE_ABSENT)
        return g_steal_pointer(&live);
    live->schema = ps_gateway_read_schema(gateway, watch->table, &cause);
    if (live->schema != NULL && read_regions(gateway, watch->table, &live->regions, &cause)) {
        live->state = watch->state;
    } else if (!ps_error_is(cause, PS_ERROR_TABLE_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    return g_steal_pointer(&live);
}

PsLiveTable *ps_inspect(const PsSession *session, const char *table, guint regions, GError **error)
{
    PsWatch watch = ps_watch_begin(table, regions);
    ps_session_report(session, "reading %s", table);
    while (wait_until_settled(&watch, session, error)) {
        g_autoptr(PsLiveTable) live = NULL;
        PsAttempts attempts = ps_attempts_begin(session);
        while ((live = read_table(session->gateway, &watch, &attempts.cause)) == NULL)
            if (!ps_attempts_again(&attempts, error))
                return NULL;
        /* A region that moves or splits is closed for a moment, which is no drift. */
        if (live->state != PS_TABLE_ENABLED || ps_regions_all_open(live->regions) ||
            g_get_monotonic_time() - watch.advanced > ps_session_patience(session))
            return g_steal_pointer(&live);
        ps_session_report(session, "%s: waiting for a region in transition", table);
        if (!ps_session_sleep(session, ps_watch_pause(&watch), error))
            return NULL;
    }
    return NULL;
}

gboolean ps_inspect_planned(const PsSession *session, PsTableResult *table, PsCompareMode mode,
                            GError **error)
{
    PsLiveTable *live = ps_inspect(session, table->schema->name, table->splits->len + 1, error);
    if (live == NULL)
        return FALSE;
    ps_live_table_free(table->live);
    table->live = live;
    ps_compare(table, mode);
    return TRUE;
}

gboolean ps_inspect_plan(const PsSession *session, PsResult *result, PsCompareMode mode,
                         GError **error)
{
    for (guint i = 0; i < result->tables->len; i++)
        if (!ps_inspect_planned(session, result->tables->pdata[i], mode, error))
            return FALSE;
    return ps_pins_verify(session, result, mode.missing_is_work, error);
}
