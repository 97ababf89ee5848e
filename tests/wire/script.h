/* A server that follows a script in memory, for replies that no real gateway gives.
 *
 * script.c and null-kerberos.c define the functions of net/socket.c and net/kerberos.c, so the
 * linker leaves those out, and a program that uses them can open no socket. */
#pragma once

#include "cluster/thrift/gateway.h"

/* The bytes of a string literal, which may hold NULs, and their count. */
#define LITERAL(text) (text), sizeof(text) - 1

/* Forgets all replies, and all that was sent. */
void script_reset(void);

/* Queues what the server says after the next thing that it is sent. For an empty reply, and
 * whenever the client waits for more than there is, it closes the connection. */
void script_reply(const void *bytes, gsize size);

/* The most bytes that arrive at once. */
void script_set_chunk_size(gsize size);

/* GBytes: each write to any connection. */
GPtrArray *script_sent(void);

guint script_count_connections(void);

/* Queues the replies by which a Thrift2 gateway greets a client that is told its mode in full, and
 * connects. `options` must outlive the gateway. */
PsGateway *script_connect(const PsWireOptions *options);

/* Queues a Thrift message as that mode carries it. */
void script_reply_in_mode(const PsWireOptions *options, const void *message, gsize size);
