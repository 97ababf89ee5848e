/* A Kerberos that accepts every token and wraps nothing, so that a script can speak SASL. */
#include "net/kerberos.h"

gboolean ps_kerberos_check_built(GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

PsKerberos *ps_kerberos_start(const PsWireOptions *options G_GNUC_UNUSED,
                              const char *service G_GNUC_UNUSED, const char *host G_GNUC_UNUSED,
                              PsKerberosTokens tokens G_GNUC_UNUSED,
                              const PsDeadline *deadline G_GNUC_UNUSED, GBytes **token,
                              GError **error G_GNUC_UNUSED)
{
    *token = g_bytes_new("T", 1);
    return g_malloc(1);
}

gboolean ps_kerberos_finish(PsKerberos *kerberos G_GNUC_UNUSED, GBytes *token G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    return TRUE;
}

GBytes *ps_kerberos_wrap(PsKerberos *kerberos G_GNUC_UNUSED, gboolean encrypt G_GNUC_UNUSED,
                         const guint8 *data, gsize size, GError **error G_GNUC_UNUSED)
{
    return g_bytes_new(data, size);
}

GBytes *ps_kerberos_unwrap(PsKerberos *kerberos G_GNUC_UNUSED, gboolean encrypted G_GNUC_UNUSED,
                           GBytes *message, GError **error G_GNUC_UNUSED)
{
    return g_bytes_ref(message);
}

void ps_kerberos_free(PsKerberos *kerberos)
{
    g_free(kerberos);
}
