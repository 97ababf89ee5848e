/* A table's regions, from hbase:meta, which every user may read. getAllRegionLocations reads the
 * same rows, but in one reply of any size, without names and states, and fails during a create. */
#include <string.h>

#include "base/error.h"
#include "cluster/thrift/structs.h"
#include "cluster/meta-row.h"

#define META "hbase:meta"
#define PAGE_ROWS 1000
#define ENCODED_NAME_LENGTH 32

/* Ends a listing that has no end. It allows for about 200,000 regions with short keys. */
#define MAX_LISTING_BYTES (96U << 20)
#define REGION_OVERHEAD_BYTES 320

typedef gboolean (*VisitRow)(const HbTResult *row, gpointer data);

static const GByteArray *find_cell(const HbTResult *row, const char *qualifier)
{
    for (guint i = 0; i < row->columnValues->len; i++) {
        const HbTColumnValue *cell = row->columnValues->pdata[i];
        if (ps_binary_is(cell->qualifier, qualifier))
            return cell->value;
    }
    return NULL;
}

static gsize weigh(const HbTResult *row)
{
    gsize weight = REGION_OVERHEAD_BYTES;
    for (guint i = 0; i < row->columnValues->len; i++)
        weight += ((const HbTColumnValue *)row->columnValues->pdata[i])->value->len;
    return weight;
}

static GBytes *join_key(const char *table, const char *suffix)
{
    char *key = g_strconcat(ps_table_name_canonical(table), suffix, NULL);
    return g_bytes_new_take(key, strlen(key));
}

/* Rows are "table,start key,id.encoded name.", and hbase:meta orders them part by part. */
static gboolean walk(PsGateway *gateway, const char *table, const char *const *qualifiers,
                     VisitRow visit, gpointer data, GError **error)
{
    g_autoptr(GBytes) start = join_key(table, ",,");
    g_autoptr(GBytes) stop = join_key(table, " ,,");
    g_autoptr(HbTScan) scan = ps_scan_new(start, stop, PAGE_ROWS);
    g_object_set(scan, "cacheBlocks", TRUE, NULL);
    for (; *qualifiers != NULL; qualifiers++)
        ps_scan_add_column(scan, "info", *qualifiers);

    for (gsize weight = 0;;) {
        g_autoptr(GPtrArray) page = ps_scan_run(gateway, META, scan, error);
        if (page == NULL)
            return FALSE;
        for (guint i = 0; i < page->len; i++) {
            weight += weigh(page->pdata[i]);
            if (weight > MAX_LISTING_BYTES)
                return ps_call_reject(gateway, "it lists too many regions", error);
            if (!visit(page->pdata[i], data))
                return ps_call_reject(gateway, "a row of " META " is damaged", error);
        }
        if (page->len < PAGE_ROWS)
            return TRUE;
        const GByteArray *last = ((const HbTResult *)page->pdata[page->len - 1])->row;
        g_byte_array_set_size(scan->startRow, 0);
        g_byte_array_append(scan->startRow, last->data, last->len);
        g_byte_array_append(scan->startRow, (const guint8 *)"", 1);
    }
}

static gboolean is_in_state(const HbTResult *row, const char *name)
{
    const GByteArray *state = find_cell(row, "state");
    return state != NULL && ps_binary_is(state, name);
}

static char *encoded_name(const GByteArray *key)
{
    if (key->len < ENCODED_NAME_LENGTH + 2)
        return NULL;
    const char *dot = (const char *)key->data + key->len - ENCODED_NAME_LENGTH - 2;
    if (dot[0] != '.' || dot[ENCODED_NAME_LENGTH + 1] != '.')
        return NULL;
    return g_strndup(dot + 1, ENCODED_NAME_LENGTH);
}

static gboolean add_region(const HbTResult *row, gpointer regions)
{
    const GByteArray *cell = find_cell(row, "regioninfo");
    /* HBase's own client passes over such leftovers too. */
    if (cell == NULL || cell->len == 0)
        return TRUE;
    PsRegionInfo info;
    if (!ps_region_info_parse((PsSlice){cell->data, cell->len}, &info))
        return FALSE;
    if (info.is_split || info.is_replica || is_in_state(row, "SPLIT"))
        return TRUE;

    const GByteArray *server = find_cell(row, "server");
    PsRegion *region = g_new0(PsRegion, 1);
    region->start = g_bytes_new(info.start.data, info.start.size);
    region->end = g_bytes_new(info.end.data, info.end.size);
    region->server = server != NULL && server->len > 0 ? ps_binary_to_text(server) : NULL;
    region->encoded_name = encoded_name(row->row);
    region->open = is_in_state(row, "OPEN");
    g_ptr_array_add(regions, region);
    return TRUE;
}

static gboolean follows(const PsRegion *previous, const PsRegion *region)
{
    if (previous == NULL)
        return g_bytes_get_size(region->start) == 0;
    return g_bytes_equal(previous->end, region->start) &&
           ps_key_compare(previous->start, region->start) < 0;
}

static gboolean check_chain(const GPtrArray *regions, const char *table, GError **error)
{
    const PsRegion *previous = NULL;
    guint unassigned = 0;
    gboolean chained = TRUE;
    for (guint i = 0; i < regions->len; i++) {
        const PsRegion *region = regions->pdata[i];
        chained = chained && follows(previous, region);
        unassigned += region->server == NULL;
        previous = region;
    }
    if (!chained || previous == NULL || g_bytes_get_size(previous->end) > 0)
        return ps_fail(error, PS_ERROR_NOT_READY,
                       "the regions of %s have a hole or an overlap, as during a split or merge; "
                       "try again, and if it lasts see the master's HBCK report",
                       table);
    if (unassigned > 0)
        return ps_fail(error, PS_ERROR_NOT_READY,
                       "%u of the %u regions of %s are not assigned to a server; try again, and if "
                       "it lasts see the master's regions in transition",
                       unassigned, regions->len, table);
    return TRUE;
}

GPtrArray *ps_gateway_read_regions(PsGateway *gateway, const char *table, GError **error)
{
    static const char *const qualifiers[] = {"regioninfo", "server", "state", NULL};
    g_autoptr(GPtrArray) regions = ps_regions_new();
    if (!walk(gateway, table, qualifiers, add_region, regions, error) ||
        !check_chain(regions, table, error))
        return NULL;
    return g_steal_pointer(&regions);
}

static gboolean count_if_open(const HbTResult *row, gpointer count)
{
    *(guint *)count += is_in_state(row, "OPEN");
    return TRUE;
}

gboolean ps_gateway_count_open_regions(PsGateway *gateway, const char *table, guint *count,
                                       GError **error)
{
    static const char *const qualifiers[] = {"state", NULL};
    *count = 0;
    return walk(gateway, table, qualifiers, count_if_open, count, error);
}
