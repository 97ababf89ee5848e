/* Takes the place of kerberos.c in a build without GSS-API. */
#include "base/error.h"
#include "net/kerberos.h"

gboolean ps_kerberos_check_built(GError **error)
{
    return ps_fail(error, PS_ERROR_USAGE,
                   "this build has no Kerberos; install GSS-API (libkrb5-dev) and build with "
                   "-Dkerberos=enabled");
}

PsKerberos *ps_kerberos_start(const PsWireOptions *options G_GNUC_UNUSED,
                              const char *service G_GNUC_UNUSED, const char *host G_GNUC_UNUSED,
                              PsKerberosTokens tokens G_GNUC_UNUSED,
                              const PsDeadline *deadline G_GNUC_UNUSED,
                              GBytes **token G_GNUC_UNUSED, GError **error)
{
    ps_kerberos_check_built(error);
    return NULL;
}

gboolean ps_kerberos_finish(PsKerberos *kerberos G_GNUC_UNUSED, GBytes *token G_GNUC_UNUSED,
                            GError **error)
{
    return ps_kerberos_check_built(error);
}

GBytes *ps_kerberos_wrap(PsKerberos *kerberos G_GNUC_UNUSED, gboolean encrypt G_GNUC_UNUSED,
                         const guint8 *data G_GNUC_UNUSED, gsize size G_GNUC_UNUSED, GError **error)
{
    ps_kerberos_check_built(error);
    return NULL;
}

GBytes *ps_kerberos_unwrap(PsKerberos *kerberos G_GNUC_UNUSED, gboolean encrypted G_GNUC_UNUSED,
                           GBytes *message G_GNUC_UNUSED, GError **error)
{
    ps_kerberos_check_built(error);
    return NULL;
}

void ps_kerberos_free(PsKerberos *kerberos G_GNUC_UNUSED)
{
}
