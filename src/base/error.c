#include "base/error.h"

typedef struct {
    const char *name;
    PsExit status;
} ErrorKind;

static const ErrorKind kinds[] = {
    [PS_ERROR_USAGE] = {"usage", PS_EXIT_INPUT},
    [PS_ERROR_INPUT] = {"input", PS_EXIT_INPUT},
    [PS_ERROR_LIMIT] = {"limit", PS_EXIT_INPUT},
    [PS_ERROR_WARNINGS] = {"warnings", PS_EXIT_INPUT},
    [PS_ERROR_REFUSED] = {"refused", PS_EXIT_FAILED},
    [PS_ERROR_ACCESS_DENIED] = {"access-denied", PS_EXIT_FAILED},
    [PS_ERROR_AUTHENTICATION] = {"authentication", PS_EXIT_FAILED},
    [PS_ERROR_TLS] = {"tls", PS_EXIT_FAILED},
    [PS_ERROR_WRONG_GATEWAY] = {"wrong-gateway", PS_EXIT_FAILED},
    [PS_ERROR_UNSAFE_GATEWAY] = {"unsafe-gateway", PS_EXIT_FAILED},
    [PS_ERROR_PROTOCOL] = {"protocol", PS_EXIT_FAILED},
    [PS_ERROR_ALREADY_EXISTS] = {"already-exists", PS_EXIT_FAILED},
    [PS_ERROR_TABLE_NOT_FOUND] = {"table-not-found", PS_EXIT_FAILED},
    [PS_ERROR_ROUTE_UNABLE] = {"route-unable", PS_EXIT_FAILED},
    [PS_ERROR_OUTPUT] = {"output", PS_EXIT_FAILED},
    [PS_ERROR_UNREACHABLE] = {"unreachable", PS_EXIT_UNREACHABLE},
    [PS_ERROR_CONNECTION_LOST] = {"connection-lost", PS_EXIT_UNREACHABLE},
    [PS_ERROR_TIMEOUT] = {"timeout", PS_EXIT_UNREACHABLE},
    [PS_ERROR_NOT_READY] = {"not-ready", PS_EXIT_UNREACHABLE},
    [PS_ERROR_STALE] = {"changed-meanwhile", PS_EXIT_UNREACHABLE},
    [PS_ERROR_INTERRUPTED] = {"interrupted", PS_EXIT_UNREACHABLE},
};

GQuark ps_error_quark(void)
{
    return g_quark_from_static_string("hbase-presplit-error");
}

static const ErrorKind *kind_of(const GError *error)
{
    return &kinds[error->domain == PS_ERROR ? error->code : PS_ERROR_REFUSED];
}

gboolean ps_error_is(const GError *error, PsError code)
{
    return g_error_matches(error, PS_ERROR, (gint)code);
}

PsExit ps_error_exit_status(const GError *error)
{
    return kind_of(error)->status;
}

const char *ps_error_code_name(const GError *error)
{
    return kind_of(error)->name;
}

gboolean ps_error_is_retryable(const GError *error)
{
    return ps_error_exit_status(error) == PS_EXIT_UNREACHABLE;
}

gboolean ps_error_may_pass(const GError *error)
{
    return ps_error_is_retryable(error) && !ps_error_is(error, PS_ERROR_INTERRUPTED) &&
           !ps_error_is(error, PS_ERROR_STALE);
}
