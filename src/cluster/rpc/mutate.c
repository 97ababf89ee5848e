/* The two atomic writes of a cell. */
#include "base/error.h"
#include "cluster/rpc/region-map.h"
#include "cluster/rpc/rows.h"

#define COUNTER_BYTES 8
#define ROUND_ROWS 10000

/* The call that writes `value` to a cell, or adds it. */
static Hb__MutateRequest *prepare(PsRpc *rpc, PsArena *arena, const PsColumn *column, GBytes *row,
                                  Hb__MutationProto__MutationType type, GBytes *value,
                                  PsRpcCall *call, GError **error)
{
    const PsLocation *region = ps_rpc_locate(rpc, column->table, row, PS_LOCATE_AT, error);
    if (region == NULL) {
        /* Only the search for the region can have been cut off. */
        if (ps_error_is(*error, PS_ERROR_CONNECTION_LOST))
            (*error)->code = PS_ERROR_UNREACHABLE;
        return NULL;
    }
    Hb__MutationProto__ColumnValue__QualifierValue *cell = ps_arena_message(
        arena, Hb__MutationProto__ColumnValue__QualifierValue,
        PS_MESSAGE(mutation_proto__column_value__qualifier_value),
        .qualifier = ps_field_of_text(column->qualifier), .value = ps_field_of_bytes(value));
    Hb__MutationProto__ColumnValue *family = ps_arena_message(
        arena, Hb__MutationProto__ColumnValue, PS_MESSAGE(mutation_proto__column_value),
        .family = ps_field_of_text(column->family), .n_qualifier_value = 1,
        .qualifier_value = ps_arena_list_of(arena, cell));
    Hb__MutationProto *mutation = ps_arena_message(
        arena, Hb__MutationProto, PS_MESSAGE(mutation_proto), .row = ps_field_of_bytes(row),
        .mutate_type = type, .n_column_value = 1, .column_value = ps_arena_list_of(arena, family));
    Hb__MutateRequest *request = ps_arena_message(
        arena, Hb__MutateRequest, PS_MESSAGE(mutate_request),
        .region = ps_region_specifier_by_name(arena, ps_field_of_bytes(region->name)),
        .mutation = mutation);
    *call = (PsRpcCall){.server = region->server, .request = &request->base};
    return request;
}

static gboolean read_counter(const PsRpcCall *call, gint64 *counter, GError **error)
{
    const Hb__Result *row = ((const Hb__MutateResponse *)call->reply)->result;
    if (row == NULL || row->n_cell != 1 || row->cell[0]->value.len != COUNTER_BYTES)
        return ps_rpc_fail_bad_reply(call, "it holds no counter", error);
    *counter = (gint64)ps_bytes_get_number(row->cell[0]->value.data, COUNTER_BYTES);
    return TRUE;
}

gboolean ps_rpc_increment(PsConnection *connection, const PsColumn *column, GBytes *row,
                          gint64 amount, gint64 *result, GError **error)
{
    PsRpc *rpc = ps_rpc_of(connection);
    g_autoptr(PsArena) arena = ps_arena_new();
    g_autoptr(GBytes) step = ps_key_from_number(COUNTER_BYTES, (guint64)amount);
    g_autoptr(GError) cause = NULL;
    PsRpcCall call;
    return (prepare(rpc, arena, column, row, HB__MUTATION_PROTO__MUTATION_TYPE__INCREMENT, step,
                    &call, &cause) != NULL &&
            ps_pool_exchange(&rpc->pool, &call, 1, arena, &cause) && ps_rpc_check(&call, &cause) &&
            read_counter(&call, result, &cause)) ||
           ps_rpc_fail_in_table(rpc, column->table, &cause, error);
}

/* HBase takes an empty value to mean that the cell is absent. */
static Hb__Condition *make_condition(PsArena *arena, const PsColumn *column, GBytes *row)
{
    Hb__ByteArrayComparable value = {PS_MESSAGE(byte_array_comparable),
                                     .value = ps_field_of_bytes(NULL)};
    Hb__BinaryComparator bytewise = {PS_MESSAGE(binary_comparator), .comparable = &value};
    Hb__Comparator *comparator =
        ps_arena_message(arena, Hb__Comparator, PS_MESSAGE(comparator),
                         .name = "org.apache.hadoop.hbase.filter.BinaryComparator",
                         .serialized_comparator = ps_message_encode(arena, &bytewise.base));
    return ps_arena_message(arena, Hb__Condition, PS_MESSAGE(condition),
                            .row = ps_field_of_bytes(row),
                            .family = ps_field_of_text(column->family),
                            .qualifier = ps_field_of_text(column->qualifier),
                            .compare_type = HB__COMPARE_TYPE__EQUAL, .comparator = comparator);
}

static gboolean prepare_put(PsRpc *rpc, PsArena *arena, const PsColumn *column, GBytes *row,
                            GBytes *value, PsRpcCall *call, GError **error)
{
    Hb__MutateRequest *request = prepare(
        rpc, arena, column, row, HB__MUTATION_PROTO__MUTATION_TYPE__PUT, value, call, error);
    if (request != NULL)
        request->condition = make_condition(arena, column, row);
    return request != NULL;
}

/* The call's data says where to note whether the value was stored. */
static gboolean take_outcome(const PsRpcCall *call, GError **error)
{
    if (!ps_rpc_check(call, error))
        return FALSE;
    const Hb__MutateResponse *reply = call->reply;
    *(gboolean *)call->data = reply->processed;
    return reply->has_processed ||
           ps_rpc_fail_bad_reply(call, "it does not say whether the cell was written", error);
}

/* One call a row, which every version takes. Those that overlap share a sync of the server's log.
 */
static gboolean put_round(PsRpc *rpc, const PsColumn *column, GBytes *const *rows,
                          GBytes *const *values, gboolean *stored, guint count, GError **error)
{
    g_autoptr(PsArena) arena = ps_arena_new();
    PsRpcCall *calls = ps_arena_array(arena, PsRpcCall, count);
    for (guint i = 0; i < count; i++) {
        if (!prepare_put(rpc, arena, column, rows[i], values[i], &calls[i], error))
            return FALSE;
        calls[i].data = &stored[i];
    }
    return ps_pool_stream(&rpc->pool, calls, count, take_outcome, error);
}

gboolean ps_rpc_put_if_absent(PsConnection *connection, const PsColumn *column,
                              const GPtrArray *rows, const GPtrArray *values, gboolean *stored,
                              GError **error)
{
    PsRpc *rpc = ps_rpc_of(connection);
    for (guint first = 0; first < rows->len; first += ROUND_ROWS) {
        g_autoptr(GError) cause = NULL;
        if (!put_round(rpc, column, (GBytes **)rows->pdata + first,
                       (GBytes **)values->pdata + first, stored + first,
                       MIN(ROUND_ROWS, rows->len - first), &cause))
            return ps_rpc_fail_in_table(rpc, column->table, &cause, error);
    }
    return TRUE;
}
