/* The end of a wait: a time, or a cancellation. Everything that blocks takes one. */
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
