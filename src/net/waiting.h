/* Blocking, for no longer than a deadline allows. */
#pragma once

#include "base/deadline.h"

/* Waits until `fd` meets `condition`. With an `fd` of -1 it sleeps until the deadline. */
gboolean ps_deadline_wait(const PsDeadline *deadline, int fd, GIOCondition condition,
                          GError **error);

/* For library calls that take no deadline. Runs `work` on a thread, which is abandoned if the
 * deadline comes first. `box` is a g_atomic_rc_box that holds all that `work` uses; the thread
 * keeps a reference, and releases it with `clear`. After a failure, only release the box. */
gboolean ps_deadline_run(const PsDeadline *deadline, void (*work)(gpointer box), gpointer box,
                         GDestroyNotify clear, GError **error);
