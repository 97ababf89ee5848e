#include "cluster/call-log.h"

#include "base/error.h"

void ps_log_call(const char *server, const char *method, gint64 began, const GError *failure)
{
    g_log("hbase-presplit", G_LOG_LEVEL_DEBUG, "%s %s: %s in %.1f ms", server, method,
          failure != NULL ? ps_error_code_name(failure) : "answered",
          (double)(g_get_monotonic_time() - began) / G_TIME_SPAN_MILLISECOND);
}
