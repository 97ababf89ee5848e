#include "net/waiting.h"

typedef struct {
    void (*work)(gpointer box);
    gpointer box;
    GDestroyNotify clear;
    GCancellable *done; /* used as an event that can be polled */
} Job;

gboolean ps_deadline_wait(const PsDeadline *deadline, int fd, GIOCondition condition,
                          GError **error)
{
    GPollFD fds[2] = {{.fd = fd, .events = condition}};
    gboolean cancellable = g_cancellable_make_pollfd(deadline->cancellable, &fds[1]);
    gboolean in_time = TRUE;
    while ((in_time = ps_deadline_check(deadline, error)) && fds[0].revents == 0)
        g_poll(fds, cancellable ? 2 : 1, ps_deadline_milliseconds_left(deadline));
    if (cancellable)
        g_cancellable_release_fd(deadline->cancellable);
    return in_time;
}

static gpointer run_job(gpointer data)
{
    g_autofree Job *job = data;
    job->work(job->box);
    g_atomic_rc_box_release_full(job->box, job->clear);
    g_cancellable_cancel(job->done);
    g_object_unref(job->done);
    return NULL;
}

gboolean ps_deadline_run(const PsDeadline *deadline, void (*work)(gpointer box), gpointer box,
                         GDestroyNotify clear, GError **error)
{
    g_autoptr(GCancellable) done = g_cancellable_new();
    Job *job = g_new(Job, 1);
    *job = (Job){work, g_atomic_rc_box_acquire(box), clear, g_object_ref(done)};
    int fd = g_cancellable_get_fd(done);
    GThread *thread = g_thread_new("blocking", run_job, job);
    gboolean finished = ps_deadline_wait(deadline, fd, G_IO_IN, error);
    g_cancellable_release_fd(done);
    if (finished)
        g_thread_join(thread);
    else
        g_thread_unref(thread);
    return finished;
}
