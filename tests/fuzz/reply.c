/* A gateway's replies, through every layer from the frames up.
 *
 * An input is a byte for the mode, a byte for the operation, and replies with SEPARATOR between. */
#include "cluster/meta.h"
#include "cluster/thrift/route.h"
#include "cluster/thrift/rows.h"
#include "fuzz.h"
#include "script.h"

enum {
    COMPACT = 1,
    FRAMED = 2,
    KERBEROS = 4,
    RAW = 8,    /* the replies bring their own frames */
    DETECT = 16 /* and answer the handshake and the probes too */
};

static const PsColumn column = {"t", "f", "q"};

static gboolean list_tables(PsGateway *gateway, GError **error)
{
    g_autoptr(GPtrArray) names = ps_gateway_list_tables(gateway, error);
    return names != NULL;
}

static gboolean has_namespace(PsGateway *gateway, GError **error)
{
    gboolean exists = FALSE;
    return ps_gateway_has_namespace(gateway, "n", &exists, error);
}

static gboolean table_state(PsGateway *gateway, GError **error)
{
    PsTableState state = PS_TABLE_ABSENT;
    return ps_gateway_table_state(gateway, "t", &state, error);
}

static gboolean read_schema(PsGateway *gateway, GError **error)
{
    g_autoptr(PsSchema) schema = ps_gateway_read_schema(gateway, "t", error);
    g_assert_true(schema == NULL || g_str_equal(schema->name, "t"));
    return schema != NULL;
}

static gboolean read_regions(PsGateway *gateway, GError **error)
{
    g_autoptr(PsLiveTable) table = ps_live_table_new("t");
    if (!ps_meta_list_regions((PsConnection *)gateway, &table, 1, error))
        return FALSE;
    const GPtrArray *regions = table->regions;
    if (regions == NULL)
        return TRUE;
    g_assert_cmpuint(regions->len, >, 0);
    g_autoptr(GPtrArray) splits = ps_regions_splits(regions);
    for (guint i = 1; i < splits->len; i++)
        g_assert_cmpint(ps_key_compare(splits->pdata[i - 1], splits->pdata[i]), <, 0);
    return TRUE;
}

static gboolean count_open_regions(PsGateway *gateway, GError **error)
{
    guint count = 0;
    return ps_meta_count_open_regions((PsConnection *)gateway, "t", &count, error);
}

static gboolean create_namespace(PsGateway *gateway, GError **error)
{
    return ps_gateway_create_namespace(gateway, "n", NULL, error);
}

static GPtrArray *two_keys(void)
{
    GPtrArray *keys = ps_keys_new();
    g_ptr_array_add(keys, g_bytes_new("a", 1));
    g_ptr_array_add(keys, g_bytes_new("b", 1));
    return keys;
}

static gboolean create_table(PsGateway *gateway, GError **error)
{
    g_autoptr(PsSchema) schema = ps_schema_new("t");
    ps_schema_add_family(schema, "f");
    g_autoptr(GPtrArray) splits = two_keys();
    return ps_gateway_create_table(gateway, schema, splits, error);
}

static gboolean scan(PsGateway *gateway, GError **error)
{
    g_autoptr(GPtrArray) rows = ps_gateway_scan(gateway, &(PsScan){column, .limit = 3}, error);
    g_assert_true(rows == NULL || rows->len <= 3);
    return rows != NULL;
}

static gboolean get(PsGateway *gateway, GError **error)
{
    g_autoptr(GPtrArray) rows = two_keys();
    g_autoptr(GPtrArray) values = ps_gateway_get(gateway, &column, rows, error);
    g_assert_true(values == NULL || values->len == rows->len);
    return values != NULL;
}

static gboolean increment(PsGateway *gateway, GError **error)
{
    g_autoptr(GBytes) row = g_bytes_new("a", 1);
    gint64 counter = 0;
    return ps_gateway_increment(gateway, &column, row, 1, &counter, error);
}

static gboolean check_and_put(PsGateway *gateway, GError **error)
{
    g_autoptr(GBytes) row = g_bytes_new("b", 1);
    gboolean stored = FALSE;
    return ps_gateway_check_and_put(gateway, &column, row, NULL, row, &stored, error);
}

/* The corpus depends on this order. */
static gboolean (*const operations[])(PsGateway *, GError **) = {
    list_tables,      has_namespace, table_state, read_schema, read_regions, count_open_regions,
    create_namespace, create_table,  scan,        get,         increment,    check_and_put,
};

static void queue_replies(const PsWireOptions *options, gboolean raw, const guint8 *data,
                          const guint8 *end)
{
    while (data < end) {
        const guint8 *next = memmem(data, end - data, SEPARATOR, strlen(SEPARATOR));
        gsize size = (next != NULL ? next : end) - data;
        if (raw)
            script_reply(data, size);
        else
            script_reply_in_mode(options, data, size);
        data = next != NULL ? next + strlen(SEPARATOR) : end;
    }
}

static void play(const guint8 *data, gsize size)
{
    guint mode = data[0];
    PsWireOptions options = {"gateway", G_TIME_SPAN_HOUR, .kerberos = (mode & KERBEROS) != 0};
    g_autoptr(GError) error = NULL;
    g_autoptr(PsGateway) gateway = NULL;
    if (mode & DETECT) {
        gateway = (PsGateway *)ps_thrift_connection_new(&options, NULL, NULL);
        queue_replies(&options, TRUE, data + 2, data + size);
        if (!check_outcome(ps_gateway_connect(gateway, &error), &error))
            return;
    } else {
        gboolean framed = (mode & (FRAMED | KERBEROS)) == FRAMED;
        options.framing = framed ? PS_FRAMING_FRAMED : PS_FRAMING_UNFRAMED;
        options.protocol = mode & COMPACT ? PS_PROTOCOL_COMPACT : PS_PROTOCOL_BINARY;
        gateway = script_connect(&options);
        queue_replies(&options, mode & RAW, data + 2, data + size);
    }

    /* Twice, since a failure must leave the gateway fit for the next call. */
    for (int round = 0; round < 2; round++)
        check_outcome(operations[data[1] % G_N_ELEMENTS(operations)](gateway, &error), &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= 2)
        play(data, size);
    script_reset();
    return 0;
}
