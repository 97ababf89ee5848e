/* An HBase in memory, for replies that no real one gives.
 *
 * fake-hbase.c defines the function of net/socket.c, so the linker leaves that out, and a program
 * that uses it can open no socket. */
#pragma once

#include "cluster/rpc/client.h"

/* The method of whatever is sent outside a call: a session with ZooKeeper, or a step of SASL. */
#define FAKE_RAW "raw"

typedef struct {
    const char *method;
    guint32 id;
    ProtobufCBinaryData request;
} FakeCall;

/* Returns the bytes that the server sends, or NULL to hang up. */
typedef GBytes *(*FakeAnswer)(const FakeCall *call);

typedef struct {
    FakeAnswer answer;
    gboolean answers_last_first; /* among the calls that arrive together */
    gsize chunk_size;            /* the most bytes that arrive at once; 0 for any number */
} FakeServer;

/* What every connection leads to. */
extern FakeServer fake_server;

GBytes *fake_reply(const FakeCall *call, const ProtobufCMessage *message);
GBytes *fake_reply_with_bytes(const FakeCall *call, ProtobufCBinaryData message);

/* `class_name` is below org.apache.hadoop.hbase. */
GBytes *fake_refusal(const FakeCall *call, const char *class_name, const char *text);

/* Answers the calls by which a client finds the master and checks that it is active. NULL for any
 * other call. */
GBytes *fake_answer_basics(const FakeCall *call);

/* A connection of the direct route to `url`, which has not connected yet. */
PsRpc *fake_client_new(const char *url, const PsWireOptions *options, GCancellable *cancellable);
void fake_client_free(PsRpc *rpc);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsRpc, fake_client_free)
