#include "ops/new-table.h"

#include "base/error.h"

/* The watch sets the real deadline. */
#define ENDLESS (365 * G_TIME_SPAN_DAY)
#define RESEND_PAUSE (250 * G_TIME_SPAN_MILLISECOND)
/* By default the master holds new regions back for 150 ms to assign them together, and as long
 * again to send them together. To look sooner would only take time from it. */
#define SHORTEST_CREATE (300 * G_TIME_SPAN_MILLISECOND)

struct PsCreation {
    const PsSession *session;
    PsTableResult *table;
    PsWatch watch;
    GCancellable *abandoned;
    GThread *sender;
    gint64 sent;

    gint answered;   /* atomic; until it is set, the sender owns what follows */
    PsSession line;  /* the sender's connection */
    GError *refusal; /* NULL after a success */
};

static gpointer send_create(gpointer data)
{
    PsCreation *creation = data;
    ps_gateway_create_table(creation->line.gateway, creation->table->schema,
                            creation->table->splits, &creation->refusal);
    /* A gateway serves only so many connections at a time. */
    ps_session_clear(&creation->line);
    g_atomic_int_set(&creation->answered, TRUE);
    return NULL;
}

static void start_sender(PsCreation *creation)
{
    g_clear_pointer(&creation->sender, g_thread_join);
    g_clear_error(&creation->refusal);
    creation->answered = FALSE;
    creation->sent = g_get_monotonic_time();
    creation->line = ps_session_fork(creation->session, creation->abandoned);
    ps_gateway_set_timeout(creation->line.gateway, ENDLESS);
    creation->sender = g_thread_new("create", send_create, creation);
}

PsCreation *ps_creation_start(const PsSession *session, PsTableResult *table)
{
    PsCreation *creation = g_new(PsCreation, 1);
    *creation =
        (PsCreation){session, table, ps_watch_begin(table->schema->name, table->splits->len + 1),
                     g_cancellable_new()};
    ps_session_report(session, "creating %s", table->schema->name);
    start_sender(creation);
    return creation;
}

static const GError *refusal_of(const PsCreation *creation)
{
    return g_atomic_int_get(&creation->answered) ? creation->refusal : NULL;
}

/* The request never reached a master that could act on it. */
static gboolean was_not_taken(const GError *refusal)
{
    return ps_error_is(refusal, PS_ERROR_UNREACHABLE) || ps_error_is(refusal, PS_ERROR_NOT_READY);
}

/* Only the table itself can tell what became of the request. */
static gboolean was_lost(const GError *refusal)
{
    return ps_error_is(refusal, PS_ERROR_CONNECTION_LOST) ||
           ps_error_is(refusal, PS_ERROR_TIMEOUT) || ps_error_is(refusal, PS_ERROR_PROTOCOL);
}

gboolean ps_creation_may_have_written(const PsCreation *creation)
{
    const GError *refusal = refusal_of(creation);
    return refusal == NULL || was_lost(refusal);
}

static gboolean read_back(PsCreation *creation, GError **error)
{
    PsTableResult *table = creation->table;
    if (!ps_inspect_planned(creation->session, table, (PsCompareMode){0}, error))
        return FALSE;
    /* A table that differs is most likely another run's, and the answer will say so. */
    while (table->state == PS_STATE_DRIFT && !g_atomic_int_get(&creation->answered) &&
           !ps_watch_is_overdue(&creation->watch, creation->session))
        if (!ps_session_sleep(creation->session, ps_creation_pause(creation), error))
            return FALSE;
    if (table->state == PS_STATE_UNCHANGED && ps_creation_may_have_written(creation))
        table->state = PS_STATE_CREATED;
    return TRUE;
}

static gboolean give_up(const PsCreation *creation, GError **error)
{
    const GError *refusal = refusal_of(creation);
    const char *name = creation->watch.table;
    if (creation->watch.state == PS_TABLE_CHANGING)
        return ps_fail(error, PS_ERROR_TIMEOUT,
                       "HBase has opened %u of the %u regions of %s, and gets no further; see the "
                       "master's procedures, or pass a longer --wait",
                       creation->watch.open_regions, creation->watch.regions, name);
    if (refusal != NULL && ps_error_is_retryable(refusal))
        return ps_fail(error, refusal->code, "%s has not appeared: %s", name, refusal->message);
    return ps_fail(error, PS_ERROR_TIMEOUT,
                   "%s has not appeared in time; see the master's log, or pass a longer --wait",
                   name);
}

static gboolean is_too_early(const PsCreation *creation)
{
    return !g_atomic_int_get(&creation->answered) &&
           g_get_monotonic_time() - creation->watch.began < SHORTEST_CREATE;
}

gboolean ps_creation_advance(PsCreation *creation, gboolean *done, GError **error)
{
    const GError *refusal = refusal_of(creation);
    *done = refusal != NULL && !was_not_taken(refusal) && !was_lost(refusal) &&
            !ps_error_is(refusal, PS_ERROR_ALREADY_EXISTS);
    if (*done)
        return ps_fail(error, refusal->code, "cannot create %s: %s", creation->watch.table,
                       refusal->message);
    if (is_too_early(creation))
        return TRUE;
    if (!ps_watch_look(&creation->watch, creation->session, error))
        return FALSE;

    PsTableState state = creation->watch.state;
    if (state == PS_TABLE_ENABLED || state == PS_TABLE_DISABLED)
        return *done = read_back(creation, error);
    GTimeSpan since_sent = g_get_monotonic_time() - creation->sent;
    /* A create sent again near the deadline gets the time of any call: its answer tells the cause,
     * and whether anything was written. */
    gboolean is_awaited = refusal == NULL && since_sent < creation->session->timeout;
    if (!is_awaited && ps_watch_is_overdue(&creation->watch, creation->session))
        return give_up(creation, error);
    if (state == PS_TABLE_ABSENT && was_not_taken(refusal) && since_sent > RESEND_PAUSE)
        start_sender(creation);
    return TRUE;
}

GTimeSpan ps_creation_pause(const PsCreation *creation)
{
    return ps_watch_pause(&creation->watch);
}

const char *ps_creation_table_name(const PsCreation *creation)
{
    return creation->watch.table;
}

void ps_creation_free(PsCreation *creation)
{
    g_cancellable_cancel(creation->abandoned);
    g_thread_join(creation->sender);
    g_object_unref(creation->abandoned);
    g_clear_error(&creation->refusal);
    g_free(creation);
}
