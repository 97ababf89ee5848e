#include "base/deadline.h"

#include "base/error.h"
#include "base/units.h"

PsDeadline ps_deadline_after(GTimeSpan allowed, GCancellable *cancellable)
{
    gint64 now = g_get_monotonic_time();
    return (PsDeadline){now + MIN(allowed, G_MAXINT64 - now), allowed, cancellable};
}

PsDeadline ps_deadline_within(const PsDeadline *deadline, GTimeSpan allowed)
{
    PsDeadline other = ps_deadline_after(allowed, deadline->cancellable);
    return other.end < deadline->end ? other : *deadline;
}

int ps_deadline_milliseconds_left(const PsDeadline *deadline)
{
    GTimeSpan left = deadline->end - g_get_monotonic_time();
    return left <= 0 ? 0 : (int)MIN(left / G_TIME_SPAN_MILLISECOND + 1, G_MAXINT);
}

gboolean ps_deadline_check(const PsDeadline *deadline, GError **error)
{
    if (g_cancellable_is_cancelled(deadline->cancellable))
        return ps_fail(error, PS_ERROR_INTERRUPTED, "interrupted");
    if (ps_deadline_milliseconds_left(deadline) > 0)
        return TRUE;
    g_autofree char *allowed =
        ps_format_duration(MAX(deadline->allowed / G_TIME_SPAN_MILLISECOND, 1));
    return ps_fail(error, PS_ERROR_TIMEOUT, "no answer within %s", allowed);
}
