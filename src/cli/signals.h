/* SIGINT and SIGTERM as a cancellation, so that a run can say how far it came. */
#pragma once

#include <gio/gio.h>

/* Comes before any other thread is started. A second signal ends the process outright. */
void ps_cancel_on_signals(GCancellable *cancellable);
