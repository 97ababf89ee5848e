#include "cluster/rpc/identify.h"

#include <string.h>

#include "base/error.h"
#include "cluster/rpc/zookeeper.h"
#include "net/socket.h"

#define PATIENCE (2 * G_TIME_SPAN_SECOND)
#define LENGTH_BYTES 4

static gboolean holds_at(const GByteArray *answer, gsize offset, const char *sign)
{
    return answer->len >= offset + strlen(sign) &&
           memcmp(answer->data + offset, sign, strlen(sign)) == 0;
}

PsPortKind ps_port_recognize(const GByteArray *answer)
{
    static const char thrift_version[] = "\x80\x01";
    static const char hbase_package[] = "org.apache.hadoop.hbase.";
    if (holds_at(answer, 0, "HTTP"))
        return PS_PORT_HTTP;
    if (holds_at(answer, 0, "\x15\x03"))
        return PS_PORT_TLS;
    if (holds_at(answer, 0, thrift_version) || holds_at(answer, LENGTH_BYTES, thrift_version))
        return PS_PORT_THRIFT;
    if (answer->len > 0 &&
        memmem(answer->data, answer->len, hbase_package, strlen(hbase_package)) != NULL)
        return PS_PORT_HBASE;
    return PS_PORT_UNKNOWN;
}

/* HBase hangs up without a word on a client that does not start with TLS, but it does object to an
 * empty TLS hello. */
static gboolean objects_as_tls(const PsAddress *address, const PsWireOptions *options,
                               const PsDeadline *deadline)
{
    static const guint8 empty_hello[] = {0x16, 3, 3, 0, 4, 1, 0, 0, 0};
    g_autoptr(GByteArray) hello = g_byte_array_new();
    g_byte_array_append(hello, empty_hello, sizeof empty_hello);
    g_autoptr(PsLink) link = ps_socket_link_new(address, options, NULL, deadline, NULL);
    return link != NULL && link->send(link, &(PsRequest){.bytes = hello}, deadline, NULL) &&
           ps_link_fill(link, 2, deadline, NULL) && ps_port_recognize(link->inbox) == PS_PORT_TLS;
}

PsPortKind ps_port_identify(const PsAddress *address, const PsWireOptions *options,
                            const PsDeadline *deadline)
{
    PsDeadline patience = ps_deadline_within(deadline, PATIENCE);
    g_autoptr(PsLink) link = ps_socket_link_new(address, options, NULL, &patience, NULL);
    if (link == NULL)
        return PS_PORT_UNKNOWN;
    g_autoptr(PsArena) arena = ps_arena_new();
    PsZnode root = {.question = PS_ZNODE_EXISTS, .path = "/"};
    g_autoptr(GError) cause = NULL;
    if (ps_zookeeper_read(link, &root, 1, arena, &patience, &cause))
        return PS_PORT_ZOOKEEPER;
    if (link->inbox->len == 0 && ps_error_is(cause, PS_ERROR_CONNECTION_LOST) &&
        objects_as_tls(address, options, &patience))
        return PS_PORT_TLS;
    return ps_port_recognize(link->inbox);
}

gboolean ps_port_fail_wrong_kind(const PsAddress *address, PsPortKind kind, GError **error)
{
    static const struct {
        const char *what;
        const char *scheme;
        const char *otherwise;
    } kinds[] = {
        [PS_PORT_ZOOKEEPER] = {"ZooKeeper", "hbase+zk", ""},
        [PS_PORT_HBASE] = {"HBase's own RPC port", "hbase+rpc", ""},
        [PS_PORT_THRIFT] = {"a Thrift gateway", "thrift", ""},
        [PS_PORT_HTTP] = {"a web server", "http",
                          " if it is a gateway, and else the master's RPC port, by default 16000"},
        [PS_PORT_TLS] = {"a port that speaks TLS", "https",
                         " if it is a gateway, and hbase+rpc:// with --tls if it is HBase"},
    };
    return ps_fail(error, PS_ERROR_WRONG_GATEWAY, "%s is %s; use --server %s://%s%s",
                   address->authority, kinds[kind].what, kinds[kind].scheme, address->authority,
                   kinds[kind].otherwise);
}
