/* One thread's connections to HBase's servers, and calls that overlap on them. Every error is one
 * line with the cause and the remedy. */
#pragma once

#include "cluster/rpc/call.h"

typedef struct {
    const PsWireOptions *options;
    GCancellable *cancellable;
    GTimeSpan timeout;       /* of connecting, and of the wait for each reply */
    GHashTable *connections; /* "service host:port" to PsService */
} PsPool;

/* Opens no socket. Both arguments must outlive the pool. */
PsPool ps_pool_make(const PsWireOptions *options, GCancellable *cancellable);
void ps_pool_clear(PsPool *pool);

PsDeadline ps_pool_deadline(const PsPool *pool);

/* Makes the calls side by side. TRUE if each was answered, though perhaps with a refusal. `arena`
 * owns the replies. PS_ERROR_UNREACHABLE means that none was sent. */
gboolean ps_pool_exchange(PsPool *pool, PsRpcCall *calls, guint count, PsArena *arena,
                          GError **error);

/* The same for replies too large to hold together: each lives only while `on_reply` runs, which
 * must not use the pool. If that fails, the exchange ends with its error. */
typedef gboolean (*PsReplyFunc)(const PsRpcCall *call, GError **error);
gboolean ps_pool_stream(PsPool *pool, PsRpcCall *calls, guint count, PsReplyFunc on_reply,
                        GError **error);

/* Whether a connection that an earlier exchange made for such a call is still up. */
gboolean ps_pool_is_connected(const PsPool *pool, const PsRpcCall *call);
