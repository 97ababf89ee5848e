/* The log of calls to the cluster, which G_MESSAGES_DEBUG=hbase-presplit turns on. */
#pragma once

#include <glib.h>

/* Logs a call that began at `began` on the monotonic clock. Of `failure`, which may be NULL, it
 * gives only the code: a server's words could repeat a secret. `server` must hold none. */
void ps_log_call(const char *server, const char *method, gint64 began, const GError *failure);
