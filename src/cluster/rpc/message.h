/* Building and decoding the messages of proto/hbase.proto, in memory that is freed all at once. */
#pragma once

#include <glib.h>

#include "hbase.pb-c.h"

/* Starts a message's initialiser: Hb__Scan scan = {PS_MESSAGE(scan), .reversed = TRUE}; */
#define PS_MESSAGE(name) .base = PROTOBUF_C_MESSAGE_INIT(&hb__##name##__descriptor)

/* Owns messages and what they point to. */
typedef struct PsArena PsArena;

PsArena *ps_arena_new(void);
void ps_arena_free(PsArena *arena);

/* Zeroed. */
gpointer ps_arena_alloc(PsArena *arena, gsize size);
gpointer ps_arena_copy(PsArena *arena, gconstpointer data, gsize size);

#define ps_arena_array(arena, Type, count) ((Type *)ps_arena_alloc((arena), sizeof(Type) * (count)))

/* A message in the arena: ps_arena_message(arena, Hb__Scan, PS_MESSAGE(scan), .reversed = TRUE) */
#define ps_arena_message(arena, Type, ...)                                                         \
    ((Type *)ps_arena_copy((arena), &(Type){__VA_ARGS__}, sizeof(Type)))

/* A repeated field of one message. */
#define ps_arena_list_of(arena, message)                                                           \
    ps_arena_copy((arena), &(gconstpointer){(message)}, sizeof(gpointer))

/* The message, owned by `arena`. PS_ERROR_PROTOCOL if it is damaged, or would make the arena grow
 * past its bound: two bytes on the wire can stand for a hundred in memory. */
gpointer ps_message_decode(PsArena *arena, const ProtobufCMessageDescriptor *type,
                           ProtobufCBinaryData bytes, GError **error);

/* Owned by `arena`. */
ProtobufCBinaryData ps_message_encode(PsArena *arena, const ProtobufCMessage *message);

/* Appends the message's size as a varint, and the message. */
void ps_message_append_delimited(GByteArray *out, const ProtobufCMessage *message);

/* Moves what ps_message_append_delimited wrote from the front of `rest` to `message`. */
gboolean ps_message_take_delimited(ProtobufCBinaryData *rest, ProtobufCBinaryData *message,
                                   GError **error);

/* These borrow their argument, which may be NULL for no bytes. */
ProtobufCBinaryData ps_field_of_text(const char *text);
ProtobufCBinaryData ps_field_of_bytes(GBytes *bytes);

/* These copy the field. Text ends at a NUL. */
GBytes *ps_field_to_bytes(ProtobufCBinaryData field);
char *ps_field_to_text(ProtobufCBinaryData field);

/* Between a field and a descriptor's text, which can stand for any bytes: see base/text.h. */
ProtobufCBinaryData ps_field_from_stored_text(PsArena *arena, const char *text);
char *ps_field_to_stored_text(ProtobufCBinaryData field);

gboolean ps_field_equal(ProtobufCBinaryData a, ProtobufCBinaryData b);

/* Between "namespace:table" or "table", and the message, which `arena` owns. */
Hb__TableName *ps_table_name_to_message(PsArena *arena, const char *table);
char *ps_table_name_from_message(const Hb__TableName *name);

/* Region servers know a region by its full name, and the master by its encoded one. The specifier
 * borrows `name`. */
Hb__RegionSpecifier *ps_region_specifier_by_name(PsArena *arena, ProtobufCBinaryData name);
Hb__RegionSpecifier *ps_region_specifier_by_encoded_name(PsArena *arena, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsArena, ps_arena_free)
