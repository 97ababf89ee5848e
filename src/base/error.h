/* The one error domain, and the exit status and JSON code of each error. */
#pragma once

#include <glib.h>

#define PS_ERROR (ps_error_quark())

typedef enum {
    PS_EXIT_OK = 0,
    PS_EXIT_FAILED = 1,
    PS_EXIT_INPUT = 2,
    PS_EXIT_DRIFT = 3,
    PS_EXIT_UNREACHABLE = 4,
} PsExit;

typedef enum {
    /* Nothing was sent. */
    PS_ERROR_USAGE,
    PS_ERROR_INPUT,
    PS_ERROR_LIMIT,
    PS_ERROR_WARNINGS, /* --strict, and the plan has warnings */

    /* HBase or the gateway said no, and would again. */
    PS_ERROR_REFUSED,
    PS_ERROR_ACCESS_DENIED,
    PS_ERROR_AUTHENTICATION,
    PS_ERROR_TLS,
    PS_ERROR_WRONG_GATEWAY,  /* Thrift1, or another mode than the one we were told to speak */
    PS_ERROR_UNSAFE_GATEWAY, /* it would corrupt or drop the request */
    PS_ERROR_PROTOCOL,       /* a damaged reply */
    PS_ERROR_ALREADY_EXISTS,
    PS_ERROR_TABLE_NOT_FOUND,
    PS_ERROR_ROUTE_UNABLE, /* this route or this HBase has no way to do it */
    PS_ERROR_OUTPUT,

    /* A rerun is safe and may succeed. */
    PS_ERROR_UNREACHABLE,     /* no connection was made, so the call was not sent */
    PS_ERROR_CONNECTION_LOST, /* the call may have run */
    PS_ERROR_TIMEOUT,         /* the call may have run */
    PS_ERROR_NOT_READY,       /* the master is starting, or a region is between servers */
    PS_ERROR_STALE,           /* someone else has changed the table since we read it */
    PS_ERROR_INTERRUPTED,
} PsError;

GQuark ps_error_quark(void);

/* Sets `error`, and evaluates to FALSE so that a failure path is one line. A macro, so that the
 * static analyzer sees the FALSE. */
#define ps_fail(error, code, ...) (g_set_error((error), PS_ERROR, (code), __VA_ARGS__), FALSE)

/* The same for functions that return a pointer. */
#define ps_fail_null(error, code, ...) (g_set_error((error), PS_ERROR, (code), __VA_ARGS__), NULL)

/* Put context in front of an error that a callee has set. */
#define ps_fail_within(error, ...) (g_prefix_error((error), __VA_ARGS__), FALSE)

/* Moves `cause`, a GError** whose target becomes NULL, into `error`. */
#define ps_fail_with(error, cause) (g_propagate_error((error), g_steal_pointer(cause)), FALSE)

/* FALSE for NULL. */
gboolean ps_error_is(const GError *error, PsError code);

PsExit ps_error_exit_status(const GError *error);

/* The stable name in JSON output. */
const char *ps_error_code_name(const GError *error);

gboolean ps_error_is_retryable(const GError *error);

/* Whether waiting, and trying the same again, may mend it. */
gboolean ps_error_may_pass(const GError *error);
