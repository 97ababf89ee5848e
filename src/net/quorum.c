#include "net/quorum.h"

#include <string.h>

#include "base/error.h"

#define ZOOKEEPER_SCHEME "hbase+zk://"
#define RPC_SCHEME "hbase+rpc://"
#define MAX_MEMBERS 100
#define LONGEST_PARENT 1000

static gboolean has_scheme(const char *url, const char *scheme)
{
    return g_ascii_strncasecmp(url, scheme, strlen(scheme)) == 0;
}

gboolean ps_quorum_is_named_by(const char *url)
{
    return has_scheme(url, ZOOKEEPER_SCHEME) || has_scheme(url, RPC_SCHEME);
}

static gboolean is_same_member(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(((const PsAddress *)a)->authority,
                              ((const PsAddress *)b)->authority) == 0;
}

static gboolean add_members(GPtrArray *members, const char *hosts, guint16 default_port,
                            GError **error)
{
    g_auto(GStrv) entries = g_strsplit(hosts, ",", MAX_MEMBERS + 1);
    if (g_strv_length(entries) > MAX_MEMBERS)
        return ps_fail(error, PS_ERROR_USAGE, "the list has more than %d hosts; name fewer",
                       MAX_MEMBERS);
    for (guint i = 0; entries[i] != NULL; i++) {
        if (*g_strstrip(entries[i]) == '\0')
            continue;
        g_autoptr(PsAddress) member = ps_address_parse_authority(entries[i], default_port);
        if (member == NULL)
            return ps_fail(error, PS_ERROR_USAGE,
                           "host %u of the list is not valid; write HOST[:PORT] with commas "
                           "between, a port from 1 to 65535, and IPv6 in brackets",
                           i + 1);
        if (!g_ptr_array_find_with_equal_func(members, member, is_same_member, NULL))
            g_ptr_array_add(members, g_steal_pointer(&member));
    }
    return members->len > 0 || ps_fail(error, PS_ERROR_USAGE, "the list of hosts is empty");
}

/* ZooKeeper refuses a path that ends in a slash. */
static char *clean_parent(const char *parent, GError **error)
{
    gsize length = strlen(parent);
    while (length > 1 && parent[length - 1] == '/')
        length--;
    g_autofree char *path = g_strndup(parent, length);
    gboolean is_valid = path[0] == '/' && length <= LONGEST_PARENT && strstr(path, "//") == NULL &&
                        g_utf8_validate(path, -1, NULL);
    for (const char *c = path; *c != '\0'; c++)
        is_valid &= !g_ascii_iscntrl(*c);
    if (!is_valid)
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "the parent znode is not valid; write a path such as /hbase");
    return g_steal_pointer(&path);
}

PsQuorum *ps_quorum_new(const char *hosts, guint16 default_port, const char *parent, GError **error)
{
    gsize length = parent != NULL ? strcspn(hosts, "/") : strlen(hosts);
    g_autofree char *list = g_strndup(hosts, length);
    g_autoptr(PsQuorum) quorum = g_new0(PsQuorum, 1);
    quorum->members = g_ptr_array_new_with_free_func((GDestroyNotify)ps_address_unref);
    if (!add_members(quorum->members, list, default_port, error))
        return NULL;
    if (parent == NULL)
        return g_steal_pointer(&quorum);
    g_autofree char *path =
        g_strconcat(g_str_equal(hosts + length, "/") ? "" : hosts + length, parent, NULL);
    quorum->parent = clean_parent(path, error);
    return quorum->parent != NULL ? g_steal_pointer(&quorum) : NULL;
}

PsQuorum *ps_quorum_parse(const char *url, GError **error)
{
    gboolean is_zookeeper = has_scheme(url, ZOOKEEPER_SCHEME);
    const char *rest = url + strlen(is_zookeeper ? ZOOKEEPER_SCHEME : RPC_SCHEME);
    g_autofree char *hosts = g_strndup(rest, strcspn(rest, "/"));
    const char *path = rest + strlen(hosts);
    gboolean has_path = path[strspn(path, "/")] != '\0';
    if (strchr(hosts, '@') != NULL)
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "the server's address must hold no user or password; sign in with "
                            "--kerberos or --cert-file");
    if (strpbrk(rest, "?#") != NULL)
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "the server's address takes no settings after a \"?\" or \"#\"; give "
                            "them as flags, or use --hbase-conf");
    if (has_path && !is_zookeeper)
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "an hbase+rpc:// address has no path; a parent znode belongs to an "
                            "hbase+zk:// one");
    PsQuorum *quorum =
        is_zookeeper ? ps_quorum_new(hosts, PS_ZOOKEEPER_PORT, has_path ? path : "/hbase", error)
                     : ps_quorum_new(hosts, PS_MASTER_PORT, NULL, error);
    if (quorum == NULL)
        g_prefix_error(error, "the server's address: ");
    return quorum;
}

void ps_quorum_free(PsQuorum *quorum)
{
    if (quorum == NULL)
        return;
    g_ptr_array_unref(quorum->members);
    g_free(quorum->parent);
    g_free(quorum);
}
