#include "cluster/rpc/pool.h"

#include "base/error.h"
#include "cluster/call-log.h"

/* A server's queue takes 250 calls or more, from all its clients together. */
#define MAX_OPEN_CALLS 100

/* Several threads must stay well within 1,024 open files. */
#define MAX_LANES 32
#define MAX_CONNECTIONS 64

/* The calls of an exchange that share a connection. */
typedef struct {
    char *key;
    PsService *connection; /* owned while the lane runs, and back in the pool afterwards */
    GPtrArray *calls;      /* PsRpcCall */
    guint sent;
} Lane;

typedef struct {
    PsPool *pool;
    PsArena *arena;       /* or else: */
    PsReplyFunc on_reply; /* with an arena for each reply */
    gboolean has_sent;
} Exchange;

PsPool ps_pool_make(const PsWireOptions *options, GCancellable *cancellable)
{
    return (PsPool){.options = options,
                    .cancellable = cancellable,
                    .timeout = options->timeout,
                    .connections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                         (GDestroyNotify)ps_service_free)};
}

void ps_pool_clear(PsPool *pool)
{
    g_clear_pointer(&pool->connections, g_hash_table_unref);
}

PsDeadline ps_pool_deadline(const PsPool *pool)
{
    return ps_deadline_after(pool->timeout, pool->cancellable);
}

static char *connection_key(const PsRpcCall *call)
{
    return g_strconcat(ps_rpc_method_of(call->request).service->short_name, " ",
                       call->server->authority, NULL);
}

/* Servers close idle connections. Finding that out before sending keeps a write from being in
 * doubt. */
static PsService *take_connection(PsPool *pool, const PsRpcCall *call, const PsDeadline *deadline,
                                  GError **error)
{
    g_autofree char *key = connection_key(call);
    g_autofree char *stored_key = NULL;
    g_autoptr(PsService) idle = NULL;
    g_hash_table_steal_extended(pool->connections, key, (gpointer *)&stored_key, (gpointer *)&idle);
    if (idle != NULL && !ps_service_has_news(idle))
        return g_steal_pointer(&idle);

    g_autoptr(GError) cause = NULL;
    PsService *connection = ps_service_open(call->server, ps_rpc_method_of(call->request).service,
                                            pool->options, deadline, &cause);
    if (connection == NULL)
        ps_rpc_fail_to_connect(call, cause, error);
    return connection;
}

static void free_lane(gpointer data)
{
    Lane *lane = data;
    g_free(lane->key);
    ps_service_free(lane->connection);
    g_ptr_array_unref(lane->calls);
    g_free(lane);
}

static GPtrArray *sort_into_lanes(PsRpcCall *calls, guint count)
{
    GPtrArray *lanes = g_ptr_array_new_with_free_func(free_lane);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        g_autofree char *key = connection_key(&calls[i]);
        Lane *lane = g_hash_table_lookup(by_key, key);
        if (lane == NULL) {
            lane = g_new(Lane, 1);
            *lane = (Lane){.key = g_steal_pointer(&key), .calls = g_ptr_array_new()};
            g_hash_table_insert(by_key, lane->key, lane);
            g_ptr_array_add(lanes, lane);
        }
        calls[i].reply = NULL;
        calls[i].refusal = NULL;
        g_ptr_array_add(lane->calls, &calls[i]);
    }
    return lanes;
}

static gboolean is_busy(const Lane *lane)
{
    return lane->sent < lane->calls->len || ps_service_open_calls(lane->connection) > 0;
}

static void log_call(const PsRpcCall *call, const GError *failure)
{
    ps_log_call(call->server->authority, ps_rpc_method_of(call->request).method->name, call->began,
                failure);
}

/* Names the first call that has no answer. */
static gboolean fail_lane(const Lane *lane, const GError *cause, GError **error)
{
    const PsRpcCall *call = lane->calls->pdata[0];
    for (guint i = 1; i < lane->sent && (call->reply != NULL || call->refusal != NULL); i++)
        call = lane->calls->pdata[i];
    log_call(call, cause);
    return ps_rpc_fail_in_call(call, cause, error);
}

static gboolean send_more(Exchange *exchange, Lane *lane, const PsDeadline *deadline,
                          GError **error)
{
    while (lane->sent < lane->calls->len &&
           ps_service_open_calls(lane->connection) < MAX_OPEN_CALLS) {
        PsRpcCall *call = lane->calls->pdata[lane->sent++];
        call->began = g_get_monotonic_time();
        ps_service_queue(lane->connection, call->request, exchange->pool->timeout, call);
    }
    exchange->has_sent = TRUE;
    g_autoptr(GError) cause = NULL;
    return ps_service_flush(lane->connection, deadline, &cause) || fail_lane(lane, cause, error);
}

/* Waits for one reply, and takes those that came with it. */
static gboolean receive_some(Exchange *exchange, Lane *lane, const PsDeadline *deadline,
                             GError **error)
{
    do {
        g_autoptr(PsArena) own = exchange->arena == NULL ? ps_arena_new() : NULL;
        g_autoptr(GError) cause = NULL;
        PsRpcReply reply;
        if (!ps_service_receive(lane->connection, own != NULL ? own : exchange->arena, deadline,
                                &reply, &cause))
            return fail_lane(lane, cause, error);
        PsRpcCall *call = reply.tag;
        call->reply = reply.message;
        call->refusal = reply.refusal;
        ps_rpc_check(call, &cause);
        log_call(call, cause);
        if (exchange->on_reply != NULL && !exchange->on_reply(call, error))
            return FALSE;
    } while (ps_service_holds_reply(lane->connection));
    return TRUE;
}

/* In each round every lane sends before any waits, so the servers work side by side. */
static gboolean run_lanes(Exchange *exchange, Lane **lanes, guint count, GError **error)
{
    PsDeadline deadline = ps_pool_deadline(exchange->pool);
    for (guint i = 0; i < count; i++) {
        deadline = ps_pool_deadline(exchange->pool);
        lanes[i]->connection =
            take_connection(exchange->pool, lanes[i]->calls->pdata[0], &deadline, error);
        if (lanes[i]->connection == NULL)
            return FALSE;
    }
    for (gboolean busy = TRUE; busy;) {
        busy = FALSE;
        for (guint i = 0; i < count; i++)
            if (!send_more(exchange, lanes[i], &deadline, error))
                return FALSE;
        for (guint i = 0; i < count; i++) {
            if (is_busy(lanes[i]) && !receive_some(exchange, lanes[i], &deadline, error))
                return FALSE;
            deadline = ps_pool_deadline(exchange->pool);
            busy = busy || is_busy(lanes[i]);
        }
    }
    return TRUE;
}

static void keep_connection(PsPool *pool, char *key, PsService *connection)
{
    if (g_hash_table_size(pool->connections) >= MAX_CONNECTIONS)
        g_hash_table_remove_all(pool->connections);
    g_hash_table_replace(pool->connections, key, connection);
}

static gboolean run(Exchange *exchange, PsRpcCall *calls, guint count, GError **error)
{
    g_autoptr(GPtrArray) lanes = sort_into_lanes(calls, count);
    for (guint first = 0; first < lanes->len; first += MAX_LANES) {
        Lane **wave = (Lane **)lanes->pdata + first;
        guint width = MIN(MAX_LANES, lanes->len - first);
        g_autoptr(GError) cause = NULL;
        if (!run_lanes(exchange, wave, width, &cause)) {
            if (exchange->has_sent && ps_error_is(cause, PS_ERROR_UNREACHABLE))
                cause->code = PS_ERROR_CONNECTION_LOST;
            return ps_fail_with(error, &cause);
        }
        for (guint i = 0; i < width; i++)
            keep_connection(exchange->pool, g_steal_pointer(&wave[i]->key),
                            g_steal_pointer(&wave[i]->connection));
    }
    return TRUE;
}

gboolean ps_pool_exchange(PsPool *pool, PsRpcCall *calls, guint count, PsArena *arena,
                          GError **error)
{
    return run(&(Exchange){.pool = pool, .arena = arena}, calls, count, error);
}

gboolean ps_pool_stream(PsPool *pool, PsRpcCall *calls, guint count, PsReplyFunc on_reply,
                        GError **error)
{
    return run(&(Exchange){.pool = pool, .on_reply = on_reply}, calls, count, error);
}

gboolean ps_pool_is_connected(const PsPool *pool, const PsRpcCall *call)
{
    g_autofree char *key = connection_key(call);
    PsService *idle = g_hash_table_lookup(pool->connections, key);
    return idle != NULL && !ps_service_has_news(idle);
}
