/* The end of a wait: a time, or a cancellation. Everything in this layer that blocks takes one. */
#pragma once

#include <gio/gio.h>

typedef struct {
    gint64 end;        /* on the monotonic clock */
    GTimeSpan allowed; /* for messages */
    GCancellable *cancellable;
} PsDeadline;

PsDeadline ps_deadline_after(GTimeSpan allowed, GCancellable *cancellable);

/* `deadline`, or `allowed` from now if that is sooner. */
PsDeadline ps_deadline_within(const PsDeadline *deadline, GTimeSpan allowed);

/* Rounded up, and never negative. */
int ps_deadline_milliseconds_left(const PsDeadline *deadline);

/* PS_ERROR_INTERRUPTED or PS_ERROR_TIMEOUT once it has come. */
gboolean ps_deadline_check(const PsDeadline *deadline, GError **error);

gboolean ps_deadline_wait(const PsDeadline *deadline, int fd, GIOCondition condition,
                          GError **error);

/* For library calls that take no deadline. Runs `work` on a thread, which is abandoned if the
 * deadline comes first. `box` is a g_atomic_rc_box that holds all that `work` uses; the thread
 * keeps a reference, and releases it with `clear`. After a failure, only release the box. */
gboolean ps_deadline_run(const PsDeadline *deadline, void (*work)(gpointer box), gpointer box,
                         GDestroyNotify clear, GError **error);
