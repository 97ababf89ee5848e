#include "cluster/cluster.h"

#include "base/error.h"
#include "net/waiting.h"

#define FIRST_PAUSE (20 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE (500 * G_TIME_SPAN_MILLISECOND)

/* Enough for a last attempt to give a truer cause than its own timeout. */
#define SHORTEST_CALL G_TIME_SPAN_SECOND

gboolean ps_cluster_connect(PsCluster *cluster, GError **error)
{
    PsAttempts attempts = ps_attempts_begin(cluster);
    attempts.end = g_get_monotonic_time() + cluster->wait;
    ps_cluster_report(cluster, "connecting to %s", cluster->connection->route->peer);
    while (!cluster->connection->route->connect(cluster->connection, &attempts.cause))
        if (!ps_attempts_again(&attempts, error))
            return FALSE;
    return TRUE;
}

PsCluster ps_cluster_fork(const PsCluster *cluster, GCancellable *cancellable)
{
    PsCluster fork = *cluster;
    fork.connection = cluster->connection->route->dup(cluster->connection, cancellable);
    fork.cancellable = cancellable;
    return fork;
}

char *ps_cluster_describe(const PsCluster *cluster)
{
    return cluster->connection->route->describe(cluster->connection);
}

void ps_cluster_clear(PsCluster *cluster)
{
    if (cluster->connection != NULL)
        cluster->connection->route->free(cluster->connection);
    cluster->connection = NULL;
}

void ps_cluster_report(const PsCluster *cluster, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *activity = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cluster->progress(cluster->progress_data, activity);
}

GTimeSpan ps_cluster_patience(const PsCluster *cluster)
{
    return MAX(cluster->timeout, cluster->wait);
}

gboolean ps_cluster_sleep(const PsCluster *cluster, GTimeSpan span, GError **error)
{
    g_autoptr(GError) cause = NULL;
    PsDeadline deadline = ps_deadline_after(span, cluster->cancellable);
    ps_deadline_wait(&deadline, -1, 0, &cause);
    return !ps_error_is(cause, PS_ERROR_INTERRUPTED) || ps_fail_with(error, &cause);
}

PsAttempts ps_attempts_begin(const PsCluster *cluster)
{
    cluster->connection->route->set_timeout(cluster->connection, cluster->timeout);
    return (PsAttempts){cluster, g_get_monotonic_time() + ps_cluster_patience(cluster),
                        FIRST_PAUSE};
}

gboolean ps_attempts_again(PsAttempts *attempts, GError **error)
{
    const PsCluster *cluster = attempts->cluster;
    g_autoptr(GError) cause = g_steal_pointer(&attempts->cause);
    GTimeSpan left = attempts->end - g_get_monotonic_time();
    if (left <= 0 || !ps_error_may_pass(cause))
        return ps_fail_with(error, &cause);

    ps_cluster_report(cluster, "waiting: %s", cause->message);
    GTimeSpan pause = MIN(attempts->pause, left);
    attempts->pause = MIN(attempts->pause * 2, LONGEST_PAUSE);
    cluster->connection->route->set_timeout(cluster->connection,
                                            MIN(cluster->timeout, MAX(left, SHORTEST_CALL)));
    return ps_cluster_sleep(cluster, pause, error);
}

gboolean ps_write_may_have_run(const GError *failure)
{
    return ps_error_is_retryable(failure) && !ps_error_is(failure, PS_ERROR_UNREACHABLE) &&
           !ps_error_is(failure, PS_ERROR_STALE);
}
