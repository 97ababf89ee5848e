#include "cluster/rpc/scanner.h"

#include "base/error.h"

#define META_REGION "hbase:meta,,1"
#define META_MAX_BYTES (96U << 20)
#define PAGE_BYTES (1U << 20)
#define PAGE_ROWS 10000

/* What a caller's copy takes beyond the bytes themselves. */
#define ROW_OVERHEAD_BYTES 128
#define CELL_OVERHEAD_BYTES 96

typedef struct {
    const PsRegionScan *wanted;
    gsize *room;
    guint missing; /* rows, up to the limit */
    gboolean is_open;
    guint64 scanner_id;
    gboolean is_done;
    PsDeadline next_row; /* pages may be empty, but not without end */
    const PsPool *pool;
} Scanner;

Hb__Scan *ps_scan_message_new(PsArena *arena, GBytes *start, GBytes *stop, const char *family,
                              const char *const *qualifiers)
{
    Hb__Scan *scan =
        ps_arena_message(arena, Hb__Scan, PS_MESSAGE(scan), .start_row = ps_field_of_bytes(start),
                         .stop_row = ps_field_of_bytes(stop), .max_result_size = PAGE_BYTES);
    if (family == NULL)
        return scan;
    guint count = g_strv_length((char **)qualifiers);
    Hb__Column *column = ps_arena_message(
        arena, Hb__Column, PS_MESSAGE(column), .family = ps_field_of_text(family),
        .n_qualifier = count, .qualifier = ps_arena_array(arena, ProtobufCBinaryData, count));
    for (guint i = 0; i < count; i++)
        column->qualifier[i] = ps_field_of_text(qualifiers[i]);
    scan->n_column = 1;
    scan->column = ps_arena_list_of(arena, column);
    return scan;
}

/* The request never says that we take partial rows, so each arrives whole. */
static const ProtobufCMessage *next_request(const Scanner *scanner, PsArena *arena)
{
    guint rows = scanner->is_done ? 0 : scanner->missing;
    Hb__ScanRequest *request = ps_arena_message(
        arena, Hb__ScanRequest, PS_MESSAGE(scan_request), .has_scanner_id = scanner->is_open,
        .scanner_id = scanner->scanner_id, .number_of_rows = MIN(rows, PAGE_ROWS),
        .limit_of_rows = MIN(rows, G_MAXINT32), .close_scanner = scanner->is_done);
    if (!scanner->is_open) {
        request->region = ps_region_specifier_by_name(arena, scanner->wanted->region);
        request->scan = scanner->wanted->scan;
    }
    return &request->base;
}

static gsize weigh(const Hb__Result *row)
{
    gsize weight = ROW_OVERHEAD_BYTES + row->cell[0]->row.len;
    for (gsize i = 0; i < row->n_cell; i++)
        weight += CELL_OVERHEAD_BYTES + row->cell[i]->qualifier.len + row->cell[i]->value.len;
    return weight;
}

static gboolean visit_rows(Scanner *scanner, const PsRpcCall *call, GError **error)
{
    const Hb__ScanResponse *page = call->reply;
    if (page->n_results > scanner->missing)
        return ps_rpc_fail_bad_reply(call, "it has more rows than we asked for", error);
    for (gsize i = 0; i < page->n_results; i++) {
        if (page->results[i]->n_cell == 0)
            return ps_rpc_fail_bad_reply(call, "it has a row without cells", error);
        gsize weight = weigh(page->results[i]);
        if (weight > *scanner->room)
            return ps_rpc_fail_bad_reply(call, "its rows take too much memory", error);
        *scanner->room -= weight;
        scanner->wanted->visit(page->results[i], scanner->wanted->data);
    }
    scanner->missing -= page->n_results;
    if (page->n_results > 0)
        scanner->next_row = ps_pool_deadline(scanner->pool);
    return TRUE;
}

/* A short or empty page means nothing: only the two flags end a scan. With either of them the
 * server has closed the scanner. */
static gboolean take_page(const PsRpcCall *call, GError **error)
{
    Scanner *scanner = call->data;
    if (scanner->is_done) {
        scanner->is_open = FALSE;
        return TRUE;
    }
    if (!ps_rpc_check(call, error) || !visit_rows(scanner, call, error))
        return FALSE;
    const Hb__ScanResponse *page = call->reply;
    scanner->scanner_id = page->scanner_id;
    scanner->is_open = page->more_results && page->more_results_in_region;
    scanner->is_done = !scanner->is_open || scanner->missing == 0;
    g_autoptr(GError) cause = NULL;
    return scanner->is_done || ps_deadline_check(&scanner->next_row, &cause) ||
           ps_rpc_fail_in_call(call, cause, error);
}

gboolean ps_rpc_scan_regions(PsRpc *rpc, const PsRegionScan *scans, guint count, gsize *room,
                             GError **error)
{
    g_autofree Scanner *scanners = g_new(Scanner, count);
    g_autofree PsRpcCall *calls = g_new(PsRpcCall, count);
    for (guint i = 0; i < count; i++)
        scanners[i] = (Scanner){.wanted = &scans[i],
                                .room = room,
                                .missing = scans[i].limit,
                                .next_row = ps_pool_deadline(&rpc->pool),
                                .pool = &rpc->pool};
    for (;;) {
        g_autoptr(PsArena) arena = ps_arena_new();
        guint busy = 0;
        for (guint i = 0; i < count; i++)
            if (!scanners[i].is_done || scanners[i].is_open)
                calls[busy++] = (PsRpcCall){.server = scans[i].server,
                                            .request = next_request(&scanners[i], arena),
                                            .data = &scanners[i]};
        if (busy == 0)
            return TRUE;
        if (!ps_pool_stream(&rpc->pool, calls, busy, take_page, error))
            return FALSE;
    }
}

gboolean ps_rpc_scan_meta_region(PsRpc *rpc, PsRegionScan *scans, guint count, GError **error)
{
    g_autoptr(PsAddress) server = ps_registry_find(rpc->registry, &rpc->pool, PS_PLACE_META, error);
    if (server == NULL)
        return FALSE;
    for (guint i = 0; i < count; i++) {
        scans[i].server = server;
        scans[i].region = ps_field_of_text(META_REGION);
        scans[i].scan->cache_blocks = TRUE;
    }
    gsize room = META_MAX_BYTES;
    if (ps_rpc_scan_regions(rpc, scans, count, &room, error))
        return TRUE;
    ps_registry_forget(rpc->registry, PS_PLACE_META);
    return FALSE;
}
