/* Reading one column of many rows, in batches that overlap. */
#include "base/error.h"
#include "cluster/rpc/region-map.h"
#include "cluster/rpc/rows.h"

/* A server warns of a batch over 5,000 rows, and may be set to refuse it. */
#define BATCH_ROWS 1000
#define ROUND_ROWS 20000
#define MAX_RECEIVED_BYTES (3 * (guint64)PS_REPLY_MAX_BYTES)

typedef struct {
    GPtrArray *values;
    guint64 received;
} Answers;

/* Rows of one region. An action's index is its row's place among all that were asked for. */
typedef struct {
    Hb__RegionAction actions;
    Answers *answers;
} Batch;

static gboolean fail_refused(const Hb__NameBytesPair *exception, GError **error)
{
    g_autofree char *trace = ps_field_to_text(exception->value);
    return ps_rpc_fail_refused("Multi", exception->name, trace, error);
}

static gboolean take_value(const PsRpcCall *call, const Hb__ResultOrException *answer, guint index,
                           GError **error)
{
    Answers *answers = ((const Batch *)call->data)->answers;
    if (answer->exception != NULL)
        return fail_refused(answer->exception, error);
    if (answer->index != index || answer->result == NULL)
        return ps_rpc_fail_bad_reply(call, "its rows are not what we asked for", error);
    if (answer->result->n_cell == 0)
        return TRUE;
    ProtobufCBinaryData value = answer->result->cell[0]->value;
    answers->received += value.len;
    if (answers->received > MAX_RECEIVED_BYTES)
        return ps_rpc_fail_bad_reply(call, "its rows take too much memory", error);
    answers->values->pdata[index] = ps_field_to_bytes(value);
    return TRUE;
}

/* HBase can refuse the call, the region or a row. */
static gboolean take_values(const PsRpcCall *call, GError **error)
{
    if (!ps_rpc_check(call, error))
        return FALSE;
    const Hb__RegionAction *asked = &((const Batch *)call->data)->actions;
    const Hb__MultiResponse *reply = call->reply;
    const Hb__RegionActionResult *region =
        reply->n_regionactionresult == 1 ? reply->regionactionresult[0] : NULL;
    if (region != NULL && region->exception != NULL)
        return fail_refused(region->exception, error);
    if (region == NULL || region->n_resultorexception != asked->n_action)
        return ps_rpc_fail_bad_reply(call, "its rows are not what we asked for", error);
    for (gsize i = 0; i < asked->n_action; i++)
        if (!take_value(call, region->resultorexception[i], asked->action[i]->index, error))
            return FALSE;
    return TRUE;
}

static Hb__Column *make_column(PsArena *arena, const PsColumn *column)
{
    ProtobufCBinaryData qualifier = ps_field_of_text(column->qualifier);
    return ps_arena_message(arena, Hb__Column, PS_MESSAGE(column),
                            .family = ps_field_of_text(column->family),
                            .n_qualifier = column->qualifier != NULL,
                            .qualifier = ps_arena_copy(arena, &qualifier, sizeof qualifier));
}

/* Adds the call that will send it. */
static Batch *start_batch(PsArena *arena, const PsLocation *region, Answers *answers, GArray *calls)
{
    Batch *batch = ps_arena_array(arena, Batch, 1);
    *batch = (Batch){
        .actions = {PS_MESSAGE(region_action),
                    .region = ps_region_specifier_by_name(arena, ps_field_of_bytes(region->name)),
                    .action = ps_arena_array(arena, Hb__Action *, BATCH_ROWS)},
        .answers = answers};
    Hb__MultiRequest *request =
        ps_arena_message(arena, Hb__MultiRequest, PS_MESSAGE(multi_request), .n_regionaction = 1,
                         .regionaction = ps_arena_list_of(arena, &batch->actions));
    PsRpcCall call = {.server = region->server, .request = &request->base, .data = batch};
    g_array_append_val(calls, call);
    return batch;
}

static gboolean get_round(PsRpc *rpc, const PsColumn *column, const GPtrArray *rows, guint first,
                          Answers *answers, GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(PsRpcCall));
    g_autoptr(GHashTable) batches = g_hash_table_new(NULL, NULL); /* each region's newest */
    Hb__Column **columns = ps_arena_list_of(arena, make_column(arena, column));
    for (guint i = first; i < MIN(rows->len, first + ROUND_ROWS); i++) {
        const PsLocation *region =
            ps_rpc_locate(rpc, column->table, rows->pdata[i], PS_LOCATE_AT, error);
        if (region == NULL)
            return FALSE;
        Batch *batch = g_hash_table_lookup(batches, region);
        if (batch == NULL || batch->actions.n_action == BATCH_ROWS) {
            batch = start_batch(arena, region, answers, calls);
            g_hash_table_insert(batches, (gpointer)region, batch);
        }
        Hb__Get *get = ps_arena_message(arena, Hb__Get, PS_MESSAGE(get),
                                        .row = ps_field_of_bytes(rows->pdata[i]), .n_column = 1,
                                        .column = columns);
        batch->actions.action[batch->actions.n_action++] =
            ps_arena_message(arena, Hb__Action, PS_MESSAGE(action), .index = i, .get = get);
    }
    return ps_pool_stream(&rpc->pool, (PsRpcCall *)calls->data, calls->len, take_values, error);
}

GPtrArray *ps_rpc_get(PsConnection *connection, const PsColumn *column, const GPtrArray *rows,
                      GError **error)
{
    PsRpc *rpc = ps_rpc_of(connection);
    g_autoptr(GPtrArray) values = g_ptr_array_new_full(rows->len, (GDestroyNotify)g_bytes_unref);
    g_ptr_array_set_size(values, (gint)rows->len);
    Answers answers = {.values = values};
    for (guint first = 0; first < rows->len; first += ROUND_ROWS) {
        g_autoptr(GError) cause = NULL;
        if (!get_round(rpc, column, rows, first, &answers, &cause)) {
            ps_rpc_fail_in_table(rpc, column->table, &cause, error);
            return NULL;
        }
    }
    return g_steal_pointer(&values);
}
