#include "ops/pin-writer.h"

#include "base/error.h"

/* Half of what a default gateway serves at a time. */
#define CONNECTIONS 8
#define REPORT_EVERY 64

#define RETURN_WITHIN (3 * G_TIME_SPAN_SECOND)
#define RETURN_PAUSE (10 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    const PsSession *session;
    const PsUidTable *table;
    const GPtrArray *metrics;

    /* Atomic. */
    gint next;
    gint written;
    gint may_have_written;
    gint stopped;
} Work;

/* Runs that race each add their own count, and `tsdb uid fsck` warns of the gap. So each returns
 * its surplus, the latest first. That is safe only while the counter is where this run left it. */
static gboolean return_surplus(const PsSession *session, const PsUidTable *table, guint64 from,
                               guint64 to, PsResult *result, GError **error)
{
    g_autoptr(GBytes) row = ps_uid_table_counter_row();
    g_autoptr(GBytes) expected = ps_key_from_number(sizeof from, from);
    g_autoptr(GBytes) value = ps_key_from_number(sizeof to, to);
    for (gint64 end = g_get_monotonic_time() + RETURN_WITHIN; g_get_monotonic_time() < end;) {
        gboolean stored = FALSE;
        /* Not repeated after a lost reply: by then the same count may be someone else's. */
        if (!ps_gateway_check_and_put(session->gateway, &table->uids, row, expected, value, &stored,
                                      NULL))
            break;
        if (stored)
            return TRUE;
        if (!ps_session_sleep(session, RETURN_PAUSE, error))
            return FALSE;
    }
    ps_findings_add(result->findings, PS_NOTE, "uid-gap",
                    "someone else drew UIDs at the same time, so those from %" G_GUINT64_FORMAT
                    " to %" G_GUINT64_FORMAT " may stay unused, which does no harm",
                    to + 1, from);
    return TRUE;
}

gboolean ps_reserve_uids(const PsSession *session, const PsUidTable *table, guint64 highest,
                         PsResult *result, GError **error)
{
    g_autoptr(GBytes) row = ps_uid_table_counter_row();
    PsAttempts attempts = ps_attempts_begin(session);
    do {
        /* An increment whose reply was lost shows here, and is not made twice. */
        guint64 counter = 0;
        if (!ps_uid_table_read_counter(session, table, &counter, error))
            return FALSE;
        if (counter >= highest)
            return TRUE;
        guint64 wanted = highest - counter;
        gint64 reached = 0;
        gboolean added = ps_gateway_increment(session->gateway, &table->uids, row, (gint64)wanted,
                                              &reached, &attempts.cause);
        result->changed |= added || ps_error_is_retryable(attempts.cause);
        if (added)
            return (guint64)reached <= highest ||
                   return_surplus(session, table, reached, MAX(highest, reached - wanted), result,
                                  error);
    } while (ps_attempts_again(&attempts, error));
    return FALSE;
}

/* `ours` says whether the cell holds `value` afterwards. */
static gboolean claim(Work *work, const PsSession *session, const PsColumn *column, GBytes *row,
                      GBytes *value, gboolean *stored, gboolean *ours, GError **error)
{
    PsAttempts attempts = ps_attempts_begin(session);
    while (!ps_gateway_check_and_put(session->gateway, column, row, NULL, value, stored,
                                     &attempts.cause)) {
        if (ps_error_is_retryable(attempts.cause))
            g_atomic_int_set(&work->may_have_written, TRUE);
        if (!ps_attempts_again(&attempts, error))
            return FALSE;
    }
    *ours = *stored;
    if (*stored) {
        g_atomic_int_set(&work->may_have_written, TRUE);
        return TRUE;
    }
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, row);
    g_autoptr(GPtrArray) found = ps_uid_table_get(session, column, rows, error);
    *ours = found != NULL && found->pdata[0] != NULL && g_bytes_equal(found->pdata[0], value);
    return found != NULL;
}

static gboolean register_metric(Work *work, const PsSession *session, const PsMetric *metric,
                                gboolean *ours, GError **error)
{
    g_autoptr(GBytes) name = ps_metric_name_to_stored(metric->name);
    g_autoptr(GBytes) uid = ps_key_from_number(work->table->width, metric->uid);
    gboolean reverse = FALSE;
    gboolean forward = FALSE;
    if (!claim(work, session, &work->table->names, uid, name, &reverse, ours, error) ||
        (*ours && !claim(work, session, &work->table->uids, name, uid, &forward, ours, error)))
        return FALSE;
    if (*ours && (reverse || forward))
        g_atomic_int_inc(&work->written);
    return TRUE;
}

/* Returns its GError, or NULL. */
static gpointer run_worker(gpointer data)
{
    Work *work = data;
    g_auto(PsSession) session = ps_session_fork(work->session, work->session->cancellable);
    GError *error = NULL;
    while (!g_atomic_int_get(&work->stopped)) {
        guint index = g_atomic_int_add(&work->next, 1);
        if (index >= work->metrics->len)
            break;
        if (index % REPORT_EVERY == 0)
            ps_session_report(&session, "pinning UIDs: %u of %u", index, work->metrics->len);
        gboolean ours = FALSE;
        if (!register_metric(work, &session, work->metrics->pdata[index], &ours, &error) || !ours)
            g_atomic_int_set(&work->stopped, TRUE);
    }
    return error;
}

gboolean ps_register_metrics(const PsSession *session, const PsUidTable *table,
                             const GPtrArray *metrics, PsResult *result, GError **error)
{
    Work work = {session, table, metrics};
    GThread *workers[CONNECTIONS];
    guint count = MIN(CONNECTIONS, metrics->len);
    for (guint i = 0; i < count; i++)
        workers[i] = g_thread_new("pin", run_worker, &work);

    g_autoptr(GError) failure = NULL;
    for (guint i = 0; i < count; i++) {
        g_autoptr(GError) cause = g_thread_join(workers[i]);
        if (failure == NULL)
            failure = g_steal_pointer(&cause);
    }
    result->pins.written += work.written;
    result->pins.present += work.written;
    result->changed |= work.may_have_written;
    return failure == NULL ||
           ps_fail(error, failure->code, "%s; %u of %u UIDs are pinned, and a rerun does the rest",
                   failure->message, result->pins.present, result->pins.planned);
}
