#include "message.h"

#include <string.h>

#define MODE(framing, protocol)                                                                    \
    "gateway", G_TIME_SPAN_HOUR, PS_FRAMING_##framing, PS_PROTOCOL_##protocol

const PsWireOptions binary_mode = {MODE(UNFRAMED, BINARY)};
const PsWireOptions compact_mode = {MODE(UNFRAMED, COMPACT)};
const PsWireOptions framed_mode = {MODE(FRAMED, BINARY)};
const PsWireOptions sasl_mode = {MODE(UNFRAMED, BINARY), .kerberos = TRUE};

void message_add(GByteArray *message, const void *bytes, gsize size)
{
    g_byte_array_append(message, bytes, size);
}

void message_add_i32(GByteArray *message, guint32 number)
{
    guint32 big_endian = GUINT32_TO_BE(number);
    message_add(message, &big_endian, sizeof big_endian);
}

void message_add_binary(GByteArray *message, const void *bytes, gsize size)
{
    message_add_i32(message, size);
    message_add(message, bytes, size);
}

GByteArray *message_new(const PsWireOptions *mode, const char *method, const char *body, gsize size)
{
    GByteArray *message = g_byte_array_new();
    if (mode->protocol == PS_PROTOCOL_COMPACT) {
        message_add(message, (guint8[]){0x82, 0x41, 0, strlen(method)}, 4);
        message_add(message, method, strlen(method));
    } else {
        message_add_i32(message, 0x80010002);
        message_add_binary(message, method, strlen(method));
        message_add_i32(message, 0);
    }
    message_add(message, body, size);
    return message;
}

void message_queue(const PsWireOptions *mode, GByteArray *message)
{
    script_reply_in_mode(mode, message->data, message->len);
    g_byte_array_unref(message);
}

void queue_reply(const PsWireOptions *mode, const char *method, const char *body, gsize size)
{
    message_queue(mode, message_new(mode, method, body, size));
}

void queue_refusal(const char *method, const char *text)
{
    GByteArray *message = message_new(&binary_mode, method, LITERAL("\14\0\1\13\0\1"));
    message_add_binary(message, text, strlen(text));
    message_add(message, LITERAL("\0\0"));
    message_queue(&binary_mode, message);
}

PsGateway *connect_anew(const PsWireOptions *mode)
{
    script_reset();
    PsGateway *gateway = script_connect(mode);
    g_ptr_array_set_size(script_sent(), 0);
    return gateway;
}
