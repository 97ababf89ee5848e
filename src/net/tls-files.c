#include "net/tls-files.h"

#include "base/error.h"

static gboolean load_authorities(PsTlsFiles *files, const PsWireOptions *options, GError **error)
{
    const char *path = ps_wire_ca_file(options);
    if (path == NULL)
        return TRUE;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    /* GIO takes a file without certificates for an empty list of them. */
    g_autolist(GTlsCertificate) listed =
        options->ca_file != NULL ? g_tls_certificate_list_new_from_file(absolute, NULL) : NULL;
    if (options->ca_file == NULL || listed != NULL)
        files->authorities = g_tls_file_database_new(absolute, NULL);
    return files->authorities != NULL ||
           ps_fail(error, PS_ERROR_TLS, "cannot use %s; --ca-file must hold PEM certificates",
                   path);
}

static gboolean load_certificate(PsTlsFiles *files, const PsWireOptions *options, GError **error)
{
    const char *path = options->certificate_file;
    if (path == NULL)
        return TRUE;
    g_autoptr(GError) cause = NULL;
    files->certificate = g_tls_certificate_new_from_files(
        path, options->key_file != NULL ? options->key_file : path, &cause);
    if (files->certificate != NULL)
        return TRUE;

    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (options->key_file == NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(path, &bytes, &size, NULL) && size > 0)
        files->certificate = g_tls_certificate_new_from_pkcs12((const guint8 *)bytes, size,
                                                               options->key_password, NULL);
    return files->certificate != NULL ||
           ps_fail(error, PS_ERROR_TLS,
                   "cannot use %s (%s); --cert-file and --key-file must be a PEM pair whose key is "
                   "not encrypted, or --cert-file a PKCS #12 file with its password in "
                   "HBASE_PRESPLIT_KEY_PASSWORD",
                   path, cause->message);
}

gboolean ps_tls_files_load(PsTlsFiles *files, const PsWireOptions *options, GError **error)
{
    if (!g_tls_backend_supports_tls(g_tls_backend_get_default()))
        return ps_fail(error, PS_ERROR_TLS, "GIO has no TLS module; install glib-networking");
    return load_authorities(files, options, error) && load_certificate(files, options, error);
}

void ps_tls_files_clear(PsTlsFiles *files)
{
    g_clear_object(&files->authorities);
    g_clear_object(&files->certificate);
}
