/* Thrift messages, built by hand so that they can be wrong. */
#pragma once

#include "script.h"

extern const PsWireOptions binary_mode;
extern const PsWireOptions compact_mode;
extern const PsWireOptions framed_mode;
extern const PsWireOptions sasl_mode;

/* The header of a reply to `method`, in the protocol of `mode`, and then `body`. */
GByteArray *message_new(const PsWireOptions *mode, const char *method, const char *body,
                        gsize size);

void message_add(GByteArray *message, const void *bytes, gsize size);

/* In the binary protocol. */
void message_add_i32(GByteArray *message, guint32 number);
void message_add_binary(GByteArray *message, const void *bytes, gsize size);

/* Both queue a reply for the script. The first frees `message`. */
void message_queue(const PsWireOptions *mode, GByteArray *message);
void queue_reply(const PsWireOptions *mode, const char *method, const char *body, gsize size);

/* Queues a TIOError in the binary protocol. */
void queue_refusal(const char *method, const char *text);

/* Starts a new script, and connects to it. */
PsGateway *connect_anew(const PsWireOptions *mode);
