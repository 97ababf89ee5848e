#include "cluster/thrift/protocol.h"

#include <string.h>
#include <thrift/c_glib/protocol/thrift_binary_protocol.h>
#include <thrift/c_glib/protocol/thrift_compact_protocol.h>

#include "base/key.h"
#include "base/text.h"

#define MAX_DEPTH 16

/* Colliding keys make a GHashTable quadratic. */
#define MAX_MAP_ENTRIES 20000

/* A byte on the wire can become a whole object, so a reply is charged for what it becomes. The
 * costs are upper bounds; a byte array grows by doubling. */
#define MEMORY_PER_BYTE_ALLOWED 3
#define STRUCT_COST 640
#define ELEMENT_COST 16
#define VALUE_COST(size) (96 + 2 * (guint64)(size))

typedef struct {
    union {
        ThriftBinaryProtocol binary;
        ThriftCompactProtocol compact;
    } parent;
    gboolean is_compact;
    const ThriftProtocolClass *stock;

    guint depth;
    guint64 fields_seen[MAX_DEPTH + 1]; /* a bit an id, for each open struct */
    guint64 cost;
    guint64 map_entries;
} Guard;

static Guard *guard_of(ThriftProtocol *protocol)
{
    return (Guard *)protocol;
}

static PsTransport *transport_of(ThriftProtocol *protocol)
{
    return (PsTransport *)protocol->transport;
}

static gint32 reject(ThriftProtocol *protocol, const char *reason)
{
    return ps_transport_reject(transport_of(protocol), reason);
}

static gint32 charge(ThriftProtocol *protocol, guint64 cost)
{
    guard_of(protocol)->cost += cost;
    guint64 budget = MEMORY_PER_BYTE_ALLOWED * (guint64)transport_of(protocol)->link->limit;
    return guard_of(protocol)->cost > budget ? reject(protocol, "it would fill the memory") : 0;
}

static gint32 descend(ThriftProtocol *protocol, guint64 cost)
{
    Guard *guard = guard_of(protocol);
    if (guard->depth == MAX_DEPTH)
        return reject(protocol, "it nests too deeply");
    guard->fields_seen[++guard->depth] = 0;
    return charge(protocol, cost);
}

static gint32 ascend(ThriftProtocol *protocol, GError **error G_GNUC_UNUSED)
{
    guard_of(protocol)->depth--;
    return 0;
}

/* A failed read leaves the compact protocol in the middle of a struct. */
static void forget_position(Guard *guard)
{
    guard->depth = 0;
    guard->cost = 0;
    guard->map_entries = 0;
    if (guard->is_compact) {
        g_queue_clear(&guard->parent.compact._last_field);
        guard->parent.compact._has_bool_value = FALSE;
    }
}

static gint32 write_message_begin(ThriftProtocol *protocol, const char *name,
                                  ThriftMessageType type, gint32 sequence, GError **error)
{
    ps_transport_begin_request(transport_of(protocol), name);
    return guard_of(protocol)->stock->write_message_begin(protocol, name, type, sequence, error);
}

static gint32 write_binary(ThriftProtocol *protocol, gpointer bytes, guint32 size, GError **error)
{
    gint32 written = guard_of(protocol)->stock->write_binary(protocol, bytes, size, error);
    guint start = transport_of(protocol)->request->len - size;
    g_array_append_val(transport_of(protocol)->value_starts, start);
    return written;
}

static gint32 write_string(ThriftProtocol *protocol, const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = ps_text_to_bytes(text != NULL ? text : "");
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return write_binary(protocol, (gpointer)(size > 0 ? data : ""), size, error);
}

static gint32 read_message_begin(ThriftProtocol *protocol, char **name, ThriftMessageType *type,
                                 gint32 *sequence, GError **error)
{
    Guard *guard = guard_of(protocol);
    forget_position(guard);
    /* The binary protocol succeeds on text such as "HTTP", and sets nothing. */
    *name = NULL;
    *type = T_CALL;
    if (guard->stock->read_message_begin(protocol, name, type, sequence, error) < 0 ||
        (*type != T_REPLY && *type != T_EXCEPTION))
        return reject(protocol, "it is not Thrift");
    if (g_strcmp0(*name, transport_of(protocol)->method) != 0)
        return reject(protocol, "it answers another call");
    return 0;
}

static gint32 read_struct_begin(ThriftProtocol *protocol, char **name, GError **error)
{
    *name = NULL;
    if (descend(protocol, STRUCT_COST) < 0)
        return -1;
    return guard_of(protocol)->stock->read_struct_begin(protocol, name, error);
}

static gint32 read_struct_end(ThriftProtocol *protocol, GError **error)
{
    ascend(protocol, error);
    return guard_of(protocol)->stock->read_struct_end(protocol, error);
}

static gint32 read_field_begin(ThriftProtocol *protocol, char **name, ThriftType *type, gint16 *id,
                               GError **error)
{
    Guard *guard = guard_of(protocol);
    if (guard->stock->read_field_begin(protocol, name, type, id, error) < 0)
        return -1;
    /* Fields with other ids are unknown to us, and skipped. */
    guint64 bit = *type != T_STOP && *id >= 0 && *id < 64 ? G_GUINT64_CONSTANT(1) << *id : 0;
    if ((guard->fields_seen[guard->depth] & bit) != 0)
        return reject(protocol, "a field comes twice");
    guard->fields_seen[guard->depth] |= bit;
    return 0;
}

/* Sets come through here too. */
static gint32 read_list_begin(ThriftProtocol *protocol, ThriftType *element, guint32 *size,
                              GError **error)
{
    if (guard_of(protocol)->stock->read_list_begin(protocol, element, size, error) < 0)
        return -1;
    return descend(protocol, (guint64)*size * ELEMENT_COST);
}

static gint32 read_map_begin(ThriftProtocol *protocol, ThriftType *key, ThriftType *value,
                             guint32 *size, GError **error)
{
    Guard *guard = guard_of(protocol);
    if (guard->stock->read_map_begin(protocol, key, value, size, error) < 0)
        return -1;
    guard->map_entries += *size;
    if (guard->map_entries > MAX_MAP_ENTRIES)
        return reject(protocol, "it has too many attributes");
    return descend(protocol, (guint64)*size * ELEMENT_COST);
}

static gboolean read_length(ThriftProtocol *protocol, guint64 *length)
{
    PsTransport *transport = transport_of(protocol);
    if (!guard_of(protocol)->is_compact) {
        const guint8 *bytes = ps_transport_take(transport, 4);
        *length = bytes != NULL ? ps_bytes_get_number(bytes, 4) : 0;
        return bytes != NULL;
    }
    *length = 0;
    for (guint shift = 0; shift < 35; shift += 7) {
        const guint8 *byte = ps_transport_take(transport, 1);
        if (byte == NULL)
            return FALSE;
        *length |= (guint64)(*byte & 0x7F) << shift;
        if ((*byte & 0x80) == 0)
            return TRUE;
    }
    return FALSE;
}

/* Points at the bytes, so that nothing is allocated before they have come. */
static const guint8 *take_value(ThriftProtocol *protocol, guint32 *size)
{
    guint64 length = 0;
    if (!read_length(protocol, &length) || length > G_MAXINT32) {
        reject(protocol, "a length is out of range");
        return NULL;
    }
    *size = length;
    return charge(protocol, VALUE_COST(length)) < 0
               ? NULL
               : ps_transport_take(transport_of(protocol), length);
}

static gint32 read_binary(ThriftProtocol *protocol, gpointer *value, guint32 *size,
                          GError **error G_GNUC_UNUSED)
{
    const guint8 *bytes = take_value(protocol, size);
    *value = bytes != NULL ? memcpy(g_malloc(*size + 1), bytes, *size) : NULL;
    *size = bytes != NULL ? *size : 0;
    return bytes != NULL ? 0 : -1;
}

static gint32 read_string(ThriftProtocol *protocol, char **text, GError **error G_GNUC_UNUSED)
{
    guint32 size = 0;
    const guint8 *bytes = take_value(protocol, &size);
    *text = bytes != NULL ? ps_text_from_bytes(bytes, size) : NULL;
    return bytes != NULL ? 0 : -1;
}

static void finalize(GObject *object)
{
    Guard *guard = (Guard *)object;
    forget_position(guard);
    ((const GObjectClass *)guard->stock)->finalize(object);
}

static void init_class(gpointer klass, gpointer unused G_GNUC_UNUSED)
{
    G_OBJECT_CLASS(klass)->finalize = finalize;
    ThriftProtocolClass *protocol = klass;
    protocol->write_message_begin = write_message_begin;
    protocol->write_binary = write_binary;
    protocol->write_string = write_string;
    protocol->read_message_begin = read_message_begin;
    protocol->read_struct_begin = read_struct_begin;
    protocol->read_struct_end = read_struct_end;
    protocol->read_field_begin = read_field_begin;
    protocol->read_list_begin = read_list_begin;
    protocol->read_list_end = ascend;
    protocol->read_set_end = ascend;
    protocol->read_map_begin = read_map_begin;
    protocol->read_map_end = ascend;
    protocol->read_binary = read_binary;
    protocol->read_string = read_string;
}

/* One implementation under two parents, which G_DEFINE_TYPE cannot express. */
static GType guard_type(gboolean compact)
{
    static gsize types[2];
    gsize *type = &types[compact ? 1 : 0];
    if (g_once_init_enter(type)) {
        GType parent = compact ? THRIFT_TYPE_COMPACT_PROTOCOL : THRIFT_TYPE_BINARY_PROTOCOL;
        gsize class_size =
            compact ? sizeof(ThriftCompactProtocolClass) : sizeof(ThriftBinaryProtocolClass);
        g_once_init_leave(type, g_type_register_static_simple(
                                    parent, compact ? "PsCompactProtocol" : "PsBinaryProtocol",
                                    class_size, init_class, sizeof(Guard), NULL, 0));
    }
    return *type;
}

ThriftProtocol *ps_protocol_new(PsTransport *transport, gboolean compact)
{
    Guard *guard = g_object_new(guard_type(compact), "transport", transport, NULL);
    guard->is_compact = compact;
    guard->stock = g_type_class_peek_parent(G_OBJECT_GET_CLASS(guard));
    return (ThriftProtocol *)guard;
}
