/* A run's connection to the gateway, and its patience with faults that pass. */
#pragma once

#include "cluster/thrift/rows.h"

/* Hears what the run is busy with, from any thread. */
typedef void (*PsProgressFunc)(gpointer data, const char *activity);

typedef struct {
    PsGateway *gateway;
    GCancellable *cancellable;
    GTimeSpan timeout; /* of one call */
    GTimeSpan wait;    /* for a cluster that is starting; may be 0 */
    PsProgressFunc progress;
    gpointer progress_data;
} PsSession;

/* Tries once, or for as long as `wait` allows. */
gboolean ps_session_connect(PsSession *session, GError **error);

/* The same session over a connection of its own, for another thread. */
PsSession ps_session_fork(const PsSession *session, GCancellable *cancellable);

/* Closes the connection. */
void ps_session_clear(PsSession *session);

void ps_session_report(const PsSession *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* How long the run bears with a fault that may pass. */
GTimeSpan ps_session_patience(const PsSession *session);

/* Fails only when it is interrupted. */
gboolean ps_session_sleep(const PsSession *session, GTimeSpan span, GError **error);

/* Repeats a call that is safe to repeat:
 *
 *     PsAttempts attempts = ps_attempts_begin(session);
 *     while (!call(session->gateway, &attempts.cause))
 *         if (!ps_attempts_again(&attempts, error))
 *             return FALSE;
 */
typedef struct {
    const PsSession *session;
    gint64 end; /* on the monotonic clock */
    GTimeSpan pause;
    GError *cause;
} PsAttempts;

PsAttempts ps_attempts_begin(const PsSession *session);

/* Takes `cause`. Pauses if it may pass and there is time left; else fails with it. */
gboolean ps_attempts_again(PsAttempts *attempts, GError **error);

/* ps_gateway_scan, repeated in that way. */
GPtrArray *ps_session_scan(const PsSession *session, const PsScan *scan, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PsSession, ps_session_clear)
