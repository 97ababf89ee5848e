/* Takes the place of http.c in a build without libcurl. */
#include "base/error.h"
#include "net/http.h"

gboolean ps_http_check_built(GError **error)
{
    return ps_fail(error, PS_ERROR_USAGE,
                   "this build has no HTTP; install libcurl (libcurl4-openssl-dev) and build with "
                   "-Dhttp=enabled");
}

PsHttp *ps_http_new(const PsAddress *address G_GNUC_UNUSED,
                    const PsWireOptions *options G_GNUC_UNUSED)
{
    return NULL;
}

void ps_http_free(PsHttp *http G_GNUC_UNUSED)
{
}

gboolean ps_http_exchange(PsHttp *http G_GNUC_UNUSED, const PsHttpRequest *request G_GNUC_UNUSED,
                          const PsDeadline *deadline G_GNUC_UNUSED,
                          PsHttpResponse *response G_GNUC_UNUSED, GByteArray *body G_GNUC_UNUSED,
                          GError **error)
{
    return ps_http_check_built(error);
}
