#include "cluster/cluster.h"

#include "base/error.h"
#include "base/deadline.h"

#define FIRST_PAUSE (20 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE (500 * G_TIME_SPAN_MILLISECOND)

/* Enough for a last attempt to give a truer cause than its own timeout. */
#define SHORTEST_CALL G_TIME_SPAN_SECOND

gboolean ps_session_connect(PsSession *session, GError **error)
{
    PsAttempts attempts = ps_attempts_begin(session);
    attempts.end = g_get_monotonic_time() + session->wait;
    ps_session_report(session, "connecting to the gateway");
    while (!ps_gateway_connect(session->gateway, &attempts.cause))
        if (!ps_attempts_again(&attempts, error))
            return FALSE;
    return TRUE;
}

PsSession ps_session_fork(const PsSession *session, GCancellable *cancellable)
{
    PsSession fork = *session;
    fork.gateway = ps_gateway_dup(session->gateway, cancellable);
    fork.cancellable = cancellable;
    return fork;
}

void ps_session_clear(PsSession *session)
{
    g_clear_pointer(&session->gateway, ps_gateway_free);
}

void ps_session_report(const PsSession *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *activity = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    session->progress(session->progress_data, activity);
}

GTimeSpan ps_session_patience(const PsSession *session)
{
    return MAX(session->timeout, session->wait);
}

gboolean ps_session_sleep(const PsSession *session, GTimeSpan span, GError **error)
{
    g_autoptr(GError) cause = NULL;
    PsDeadline deadline = ps_deadline_after(span, session->cancellable);
    ps_deadline_wait(&deadline, -1, 0, &cause);
    return !ps_error_is(cause, PS_ERROR_INTERRUPTED) || ps_fail_with(error, &cause);
}

PsAttempts ps_attempts_begin(const PsSession *session)
{
    ps_gateway_set_timeout(session->gateway, session->timeout);
    return (PsAttempts){session, g_get_monotonic_time() + ps_session_patience(session),
                        FIRST_PAUSE};
}

gboolean ps_attempts_again(PsAttempts *attempts, GError **error)
{
    const PsSession *session = attempts->session;
    g_autoptr(GError) cause = g_steal_pointer(&attempts->cause);
    GTimeSpan left = attempts->end - g_get_monotonic_time();
    if (left <= 0 || !ps_error_is_retryable(cause) || ps_error_is(cause, PS_ERROR_INTERRUPTED))
        return ps_fail_with(error, &cause);

    ps_session_report(session, "waiting: %s", cause->message);
    GTimeSpan pause = MIN(attempts->pause, left);
    attempts->pause = MIN(attempts->pause * 2, LONGEST_PAUSE);
    ps_gateway_set_timeout(session->gateway, MIN(session->timeout, MAX(left, SHORTEST_CALL)));
    return ps_session_sleep(session, pause, error);
}

GPtrArray *ps_session_scan(const PsSession *session, const PsScan *scan, GError **error)
{
    GPtrArray *rows = NULL;
    PsAttempts attempts = ps_attempts_begin(session);
    while ((rows = ps_gateway_scan(session->gateway, scan, &attempts.cause)) == NULL)
        if (!ps_attempts_again(&attempts, error))
            return NULL;
    return rows;
}
