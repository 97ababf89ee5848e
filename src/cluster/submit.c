#include "cluster/submit.h"

#define ENDLESS (365 * G_TIME_SPAN_DAY)

struct PsSubmission {
    GPtrArray *request; /* PsChange */
    GCancellable *abandoned;
    GThread *sender;

    gint answered; /* atomic; until it is set, the sender owns what follows */
    PsCluster cluster;
    GError *failure;
};

gboolean ps_cluster_check(const PsCluster *cluster, PsChange *const *request, guint count,
                          GError **error)
{
    PS_RETURN_RETRIED(cluster, error, check, request, count);
}

gboolean ps_cluster_carry_out(const PsCluster *cluster, PsChange *const *request, guint count,
                              GError **error)
{
    return cluster->connection->route->carry_out(cluster->connection, request, count, error);
}

static gpointer send_request(gpointer data)
{
    PsSubmission *submission = data;
    ps_cluster_carry_out(&submission->cluster, (PsChange *const *)submission->request->pdata,
                         submission->request->len, &submission->failure);
    /* A gateway serves only so many connections at a time. */
    ps_cluster_clear(&submission->cluster);
    g_atomic_int_set(&submission->answered, TRUE);
    return NULL;
}

PsSubmission *ps_cluster_submit(const PsCluster *cluster, PsChange *const *request, guint count)
{
    PsSubmission *submission = g_new0(PsSubmission, 1);
    submission->request = ps_changes_new();
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(submission->request, ps_change_ref(request[i]));
    submission->abandoned = g_cancellable_new();
    submission->cluster = ps_cluster_fork(cluster, submission->abandoned);
    PsConnection *connection = submission->cluster.connection;
    connection->route->set_timeout(connection, ENDLESS);
    submission->sender = g_thread_new("submit", send_request, submission);
    return submission;
}

gboolean ps_submission_poll(const PsSubmission *submission)
{
    return g_atomic_int_get(&submission->answered);
}

const GError *ps_submission_failure(const PsSubmission *submission)
{
    return ps_submission_poll(submission) ? submission->failure : NULL;
}

void ps_submission_free(PsSubmission *submission)
{
    g_cancellable_cancel(submission->abandoned);
    g_thread_join(submission->sender);
    g_object_unref(submission->abandoned);
    g_ptr_array_unref(submission->request);
    g_clear_error(&submission->failure);
    g_free(submission);
}
