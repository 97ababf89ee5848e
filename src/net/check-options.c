#include "net/options.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "net/http.h"
#include "net/kerberos.h"

gboolean ps_wire_uses_kerberos(const PsWireOptions *options)
{
    return options->kerberos || options->keytab != NULL || options->principal != NULL ||
           options->protection != PS_PROTECTION_ANY;
}

static gboolean check_readable(const char *flag, const char *path, GError **error)
{
    if (path == NULL)
        return TRUE;
    int cause = access(path, R_OK) != 0 ? errno : 0;
    if (cause == 0 && g_file_test(path, G_FILE_TEST_IS_DIR))
        cause = EISDIR;
    return cause == 0 ||
           ps_fail(error, PS_ERROR_USAGE, "%s: cannot read %s: %s", flag, path, g_strerror(cause));
}

static gboolean fits_in_header(const char *text)
{
    for (; *text != '\0'; text++)
        if (g_ascii_iscntrl(*text) && *text != '\t')
            return FALSE;
    return TRUE;
}

gboolean ps_wire_is_header(const char *line)
{
    gsize name = strspn(line, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~");
    return name > 0 && line[name] == ':' && fits_in_header(line);
}

static gboolean check_http(const PsWireOptions *options, const PsAddress *address, GError **error)
{
    if (options->framing == PS_FRAMING_FRAMED || options->protocol == PS_PROTOCOL_COMPACT)
        return ps_fail(error, PS_ERROR_USAGE,
                       "an HTTP gateway is always unframed and binary; "
                       "drop --transport and --protocol");
    if (options->protection > PS_PROTECTION_AUTHENTICATION && address->scheme != PS_SCHEME_HTTPS)
        return ps_fail(error, PS_ERROR_USAGE,
                       "over HTTP only TLS gives that --protection; use an https:// address");
    if (options->do_as != NULL && (options->do_as[0] == '\0' || !fits_in_header(options->do_as)))
        return ps_fail(error, PS_ERROR_USAGE, "--do-as needs a user's name");
    for (guint i = 0; options->headers != NULL && options->headers[i] != NULL; i++)
        if (!ps_wire_is_header(options->headers[i]))
            return ps_fail(error, PS_ERROR_USAGE,
                           "header %u of --headers-file and HBASE_PRESPLIT_HEADERS is not "
                           "\"Name: value\" on one line",
                           i + 1);
    return ps_http_check_built(error);
}

static gboolean check_socket(const PsWireOptions *options, GError **error)
{
    if (options->do_as != NULL)
        return ps_fail(error, PS_ERROR_USAGE, "--do-as needs an http:// or https:// gateway");
    if (options->headers != NULL && options->headers[0] != NULL)
        return ps_fail(error, PS_ERROR_USAGE,
                       "--headers-file and HBASE_PRESPLIT_HEADERS need an http:// or https:// "
                       "gateway");
    if (options->framing == PS_FRAMING_FRAMED && ps_wire_uses_kerberos(options))
        return ps_fail(error, PS_ERROR_USAGE,
                       "a Kerberos gateway is never framed; drop --transport");
    return TRUE;
}

gboolean ps_wire_check_options(const PsWireOptions *options, const PsAddress *address,
                               GError **error)
{
    if (options->key_file != NULL && options->certificate_file == NULL)
        return ps_fail(error, PS_ERROR_USAGE, "--key-file needs --cert-file");
    return (address->scheme == PS_SCHEME_THRIFT ? check_socket(options, error)
                                                : check_http(options, address, error)) &&
           (!ps_wire_uses_kerberos(options) || ps_kerberos_check_built(error)) &&
           check_readable("--ca-file", options->ca_file, error) &&
           check_readable("--cert-file", options->certificate_file, error) &&
           check_readable("--key-file", options->key_file, error) &&
           check_readable("--keytab", options->keytab, error);
}
