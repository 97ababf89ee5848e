#include "cluster/rpc/zookeeper.h"

#include <string.h>

#include "base/error.h"
#include "base/key.h"

#define INT_BYTES 4
#define LONG_BYTES 8
#define PASSWORD_BYTES 16
#define SESSION_MILLISECONDS 10000
#define CLOSE_SESSION (-11)
#define NO_NODE (-101)
#define NO_AUTH (-102)

/* The answer to a hello, without and with the byte that says "read-only". */
#define WELCOME_BYTES (2 * INT_BYTES + LONG_BYTES + INT_BYTES + PASSWORD_BYTES)
#define WELCOME_MAX_BYTES (WELCOME_BYTES + 1)

/* Bounds the memory that all the answers of one session take. */
#define SESSION_MAX_BYTES (8U << 20)

#define METADATA_MARK 0xFF
#define MESSAGE_MARK "PBUF"

static void put_number(GByteArray *out, guint width, gint64 number)
{
    g_byte_array_set_size(out, out->len + width);
    ps_bytes_put_number(out->data + out->len - width, width, (guint64)number);
}

static void append_hello(GByteArray *out)
{
    static const guint8 no_password[PASSWORD_BYTES];
    g_autoptr(GByteArray) hello = g_byte_array_new();
    put_number(hello, INT_BYTES, 0);  /* the protocol's version */
    put_number(hello, LONG_BYTES, 0); /* the last transaction seen */
    put_number(hello, INT_BYTES, SESSION_MILLISECONDS);
    put_number(hello, LONG_BYTES, 0); /* a new session */
    ps_frame_append(hello, no_password, sizeof no_password);
    put_number(hello, 1, FALSE); /* a server that has lost its quorum will not do */
    ps_frame_append(out, hello->data, hello->len);
}

/* `path` is NULL for an operation that takes none. */
static void append_request(GByteArray *out, guint id, int operation, const char *path)
{
    g_autoptr(GByteArray) request = g_byte_array_new();
    put_number(request, INT_BYTES, id);
    put_number(request, INT_BYTES, operation);
    if (path != NULL) {
        ps_frame_append(request, (const guint8 *)path, strlen(path));
        put_number(request, 1, FALSE); /* no watch */
    }
    ps_frame_append(out, request->data, request->len);
}

static gboolean take_bytes(ProtobufCBinaryData *rest, gsize size, ProtobufCBinaryData *bytes)
{
    if (size > rest->len)
        return FALSE;
    *bytes = (ProtobufCBinaryData){.len = size, .data = rest->data};
    *rest = (ProtobufCBinaryData){.len = rest->len - size, .data = rest->data + size};
    return TRUE;
}

static gboolean take_int(ProtobufCBinaryData *rest, gint32 *number)
{
    ProtobufCBinaryData bytes;
    if (!take_bytes(rest, INT_BYTES, &bytes))
        return FALSE;
    *number = (gint32)ps_bytes_get_number(bytes.data, INT_BYTES);
    return TRUE;
}

/* A length of -1 stands for no buffer. */
static gboolean take_buffer(ProtobufCBinaryData *rest, ProtobufCBinaryData *bytes)
{
    gint32 size = 0;
    return take_int(rest, &size) && size >= -1 && take_bytes(rest, MAX(size, 0), bytes);
}

static gboolean take_children(ProtobufCBinaryData *rest, PsZnode *znode, PsArena *arena)
{
    gint32 count = 0;
    if (!take_int(rest, &count) || count > (gint32)(rest->len / INT_BYTES))
        return FALSE;
    znode->children = ps_arena_array(arena, char *, MAX(count, 0) + 1);
    for (gint32 i = 0; i < count; i++) {
        ProtobufCBinaryData name;
        if (!take_buffer(rest, &name))
            return FALSE;
        znode->children[i] = memcpy(ps_arena_alloc(arena, name.len + 1), name.data, name.len);
    }
    return TRUE;
}

static gboolean take_answer(ProtobufCBinaryData *rest, PsZnode *znode, PsArena *arena)
{
    if (znode->question == PS_ZNODE_CHILDREN)
        return take_children(rest, znode, arena);
    if (znode->question == PS_ZNODE_EXISTS)
        return TRUE;
    if (!take_buffer(rest, &znode->data))
        return FALSE;
    znode->data.data = ps_arena_copy(arena, znode->data.data, znode->data.len);
    return TRUE;
}

static gboolean parse_reply(GBytes *reply, guint id, PsZnode *znode, PsArena *arena, GError **error)
{
    ProtobufCBinaryData rest = ps_field_of_bytes(reply);
    ProtobufCBinaryData transaction;
    gint32 answered = 0;
    gint32 status = 0;
    if (!take_int(&rest, &answered) || answered != (gint32)id ||
        !take_bytes(&rest, LONG_BYTES, &transaction) || !take_int(&rest, &status) ||
        (status == 0 && !take_answer(&rest, znode, arena)))
        return ps_fail(error, PS_ERROR_PROTOCOL, "its reply is damaged");
    if (status != 0 && status != NO_NODE && status != NO_AUTH)
        return ps_fail(error, PS_ERROR_NOT_READY, "it answers with ZooKeeper's error %d", status);
    znode->exists = status != NO_NODE;
    znode->is_forbidden = status == NO_AUTH;
    return TRUE;
}

/* Leaves an answer of another kind in the inbox. */
static gboolean receive_welcome(PsLink *link, const PsDeadline *deadline, GError **error)
{
    if (!ps_link_fill(link, INT_BYTES, deadline, error))
        return FALSE;
    gsize size = ps_bytes_get_number(link->inbox->data, INT_BYTES);
    if (size == WELCOME_BYTES || size == WELCOME_MAX_BYTES) {
        if (!ps_link_fill(link, INT_BYTES + size, deadline, error))
            return FALSE;
        if (ps_bytes_get_number(link->inbox->data + INT_BYTES, INT_BYTES) == 0) {
            g_byte_array_remove_range(link->inbox, 0, INT_BYTES + size);
            return TRUE;
        }
    }
    return ps_fail(error, PS_ERROR_PROTOCOL, "it does not answer as ZooKeeper does");
}

gboolean ps_zookeeper_read(PsLink *link, PsZnode *znodes, guint count, PsArena *arena,
                           const PsDeadline *deadline, GError **error)
{
    g_autoptr(GByteArray) requests = g_byte_array_new();
    append_hello(requests);
    for (guint i = 0; i < count; i++) {
        append_request(requests, i + 1, znodes[i].question, znodes[i].path);
        znodes[i] = (PsZnode){.question = znodes[i].question,
                              .path = znodes[i].path,
                              .children = ps_arena_array(arena, char *, 1)};
    }
    append_request(requests, count + 1, CLOSE_SESSION, NULL);
    if (!link->send(link, &(PsRequest){.bytes = requests}, deadline, error) ||
        !receive_welcome(link, deadline, error))
        return FALSE;

    gsize received = 0;
    for (guint i = 0; i < count; i++) {
        g_autoptr(GBytes) reply = ps_link_take_frame(link, INT_BYTES, deadline, error);
        if (reply == NULL || !parse_reply(reply, i + 1, &znodes[i], arena, error))
            return FALSE;
        received += g_bytes_get_size(reply);
        if (received > SESSION_MAX_BYTES)
            return ps_reply_fail_too_large(SESSION_MAX_BYTES, error);
    }
    return TRUE;
}

/* HBase may put a mark and a buffer that names the writer in front of the message's own mark. */
gpointer ps_znode_decode(const PsZnode *znode, const ProtobufCMessageDescriptor *type,
                         PsArena *arena, GError **error)
{
    ProtobufCBinaryData rest = znode->data;
    ProtobufCBinaryData part;
    gboolean has_metadata = rest.len > 0 && rest.data[0] == METADATA_MARK;
    if ((has_metadata && !(take_bytes(&rest, 1, &part) && take_buffer(&rest, &part))) ||
        !take_bytes(&rest, strlen(MESSAGE_MARK), &part) ||
        !ps_field_equal(part, ps_field_of_text(MESSAGE_MARK)))
        return ps_fail_null(error, PS_ERROR_PROTOCOL, "it holds nothing that HBase wrote");
    return ps_message_decode(arena, type, rest, error);
}

const char *ps_znode_path(PsArena *arena, const char *parent, const char *name)
{
    g_autofree char *path = g_build_path("/", parent, name, NULL);
    return ps_arena_copy(arena, path, strlen(path) + 1);
}
