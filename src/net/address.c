#include "net/address.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define FORMS                                                                                      \
    "write hbase+zk://HOSTS or hbase+rpc://HOSTS, or for a gateway HOST[:PORT], or a thrift://, "  \
    "http:// or https:// URL"

static const char *const schemes[] = {"thrift", "http", "https", NULL};

static gboolean is_host(const char *host)
{
    static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._";
    return host != NULL && host[0] != '\0' &&
           (host[strspn(host, allowed)] == '\0' || g_hostname_is_ip_address(host));
}

static gboolean is_printable_ascii(const char *text)
{
    while (g_ascii_isgraph(*text))
        text++;
    return *text == '\0';
}

static char *join_target(GUri *uri)
{
    const char *query = g_uri_get_query(uri);
    const char *path = g_uri_get_path(uri);
    if (query != NULL)
        return g_strconcat(path[0] != '\0' ? path : "/", "?", query, NULL);
    return g_strdup(g_str_equal(path, "/") ? "" : path);
}

static PsAddress *make_address(PsScheme scheme, const char *host, guint16 port, const char *target)
{
    PsAddress *address = g_atomic_rc_box_new0(PsAddress);
    address->scheme = scheme;
    address->host = g_strdup(host);
    address->port = port;
    address->authority = strchr(host, ':') != NULL ? g_strdup_printf("[%s]:%u", host, port)
                                                   : g_strdup_printf("%s:%u", host, port);
    address->origin = scheme == PS_SCHEME_DIRECT
                          ? g_strdup(address->authority)
                          : g_strconcat(schemes[scheme], "://", address->authority, NULL);
    address->target = g_strdup(target);
    return address;
}

PsAddress *ps_address_parse(const char *text, PsScheme default_scheme, guint16 default_port,
                            GError **error)
{
    if (text == NULL || text[0] == '\0')
        return ps_fail_null(error, PS_ERROR_USAGE, "the server's address is empty; " FORMS);
    g_autofree char *url = strstr(text, "://") != NULL
                               ? g_strdup(text)
                               : g_strconcat(schemes[default_scheme], "://", text, NULL);
    g_autoptr(GUri) uri =
        is_printable_ascii(url) ? g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (uri != NULL && g_uri_get_userinfo(uri) != NULL)
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "the server's address must hold no user or password; put credentials "
                            "in --headers-file or HBASE_PRESPLIT_HEADERS");
    if (uri == NULL || !is_host(g_uri_get_host(uri)) || g_uri_get_port(uri) == 0)
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "the server's address is not valid; " FORMS
                            ", with one host, a port from 1 to 65535, and IPv6 in brackets");
    int scheme = ps_text_find(g_uri_get_scheme(uri), schemes);
    if (scheme < 0)
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "the server's address has the unknown scheme \"%.20s\"; " FORMS,
                            g_uri_get_scheme(uri));
    g_autofree char *target = join_target(uri);
    if (scheme == PS_SCHEME_THRIFT && target[0] != '\0')
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "only an http:// or https:// address of a server can have a path");

    return make_address(scheme, g_uri_get_host(uri),
                        g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : default_port, target);
}

PsAddress *ps_address_new(const char *host, guint port, GError **error)
{
    if (!is_host(host) || port == 0 || port > G_MAXUINT16)
        return ps_fail_null(error, PS_ERROR_PROTOCOL, "it names a server by no valid address");
    return make_address(PS_SCHEME_DIRECT, host, port, "");
}

PsAddress *ps_address_parse_authority(const char *text, guint16 default_port)
{
    if (strpbrk(text, "/?#") != NULL)
        return NULL;
    g_autoptr(PsAddress) parsed = ps_address_parse(text, PS_SCHEME_THRIFT, default_port, NULL);
    return parsed != NULL ? make_address(PS_SCHEME_DIRECT, parsed->host, parsed->port, "") : NULL;
}

PsAddress *ps_address_ref(PsAddress *address)
{
    return g_atomic_rc_box_acquire(address);
}

static void clear_address(gpointer data)
{
    PsAddress *address = data;
    g_free(address->host);
    g_free(address->authority);
    g_free(address->origin);
    g_free(address->target);
}

void ps_address_unref(PsAddress *address)
{
    g_atomic_rc_box_release_full(address, clear_address);
}
