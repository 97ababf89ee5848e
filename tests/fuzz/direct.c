/* The replies of ZooKeeper and of HBase's own servers, through every layer of the direct route.
 *
 * An input is a byte for the mode, a byte for the operation, and replies with SEPARATOR between. A
 * reply is a message, or after '!' the class of an exception. */
#include "cluster/meta.h"
#include "fake-hbase.h"
#include "fuzz.h"

enum {
    HBASE_1 = 1,
    RAW = 2,       /* the replies bring their own envelopes */
    ZOOKEEPER = 4, /* and the first is ZooKeeper's */
    KERBEROS = 8,  /* or a step of the handshake */
    RIGHTS = 16,
};

static const PsColumn column = {.table = "t", .family = "f", .qualifier = "q"};

static struct {
    guint mode;
    ProtobufCBinaryData rest;
    GCancellable *used_up; /* ends the waits for what will not come */
} input;

static GBytes *answer(const FakeCall *call)
{
    GBytes *basic = input.mode & RAW ? NULL : fake_answer_basics(call);
    if (basic != NULL)
        return basic;
    if (input.rest.len == 0) {
        g_cancellable_cancel(input.used_up);
        return NULL;
    }
    ProtobufCBinaryData reply = input.rest;
    guint8 *end = memmem(reply.data, reply.len, SEPARATOR, strlen(SEPARATOR));
    reply.len = end != NULL ? (gsize)(end - reply.data) : reply.len;
    gsize used = MIN(input.rest.len, reply.len + strlen(SEPARATOR));
    input.rest =
        (ProtobufCBinaryData){.len = input.rest.len - used, .data = input.rest.data + used};
    if (input.mode & RAW || g_str_equal(call->method, FAKE_RAW))
        return ps_field_to_bytes(reply);
    g_autofree char *text = ps_field_to_text(reply);
    return text[0] == '!' ? fake_refusal(call, text + 1, text) : fake_reply_with_bytes(call, reply);
}

/* What the operations work on: table "t", with the two regions that the key "k" parts. */
typedef struct {
    PsConnection *connection;
    const PsRoute *route;
    PsLiveTable *table;
    GPtrArray *keys;
} Subject;

static gboolean drop(GPtrArray *answers)
{
    if (answers != NULL)
        g_ptr_array_unref(answers);
    return answers != NULL;
}

static gboolean connect_and_list(const Subject *subject, GError **error)
{
    return subject->route->connect(subject->connection, error) &&
           drop(subject->route->list_tables(subject->connection, error));
}

static gboolean read_namespace(const Subject *subject, GError **error)
{
    gboolean exists = FALSE;
    g_autoptr(GTree) properties = NULL;
    return subject->route->has_namespace(subject->connection, "n", &exists, error) &&
           subject->route->read_namespace(subject->connection, "n", &properties, error);
}

static gboolean read_table(const Subject *subject, GError **error)
{
    g_autoptr(PsLiveTable) table = ps_live_table_new("t");
    gboolean read = subject->route->read_states(subject->connection, &table, 1, error) &&
                    subject->route->read_schemas(subject->connection, &table, 1, error) &&
                    ps_meta_list_regions(subject->connection, &table, 1, error);
    g_assert_true(table->schema == NULL || g_str_equal(table->schema->name, "t"));
    return read;
}

static gboolean read_rows(const Subject *subject, GError **error)
{
    PsScan scan = {.column = column, .limit = 3, .reversed = (input.mode & RIGHTS) != 0};
    g_autoptr(GPtrArray) rows = subject->route->scan(subject->connection, &scan, error);
    g_assert_true(rows == NULL || rows->len <= scan.limit);
    return rows != NULL &&
           drop(subject->route->get(subject->connection, &column, subject->keys, error));
}

static gboolean write_rows(const Subject *subject, GError **error)
{
    gint64 counter = 0;
    gboolean stored[1];
    return subject->route->increment(subject->connection, &column, subject->keys->pdata[0], 1,
                                     &counter, error) &&
           subject->route->put_if_absent(subject->connection, &column, subject->keys, subject->keys,
                                         stored, error);
}

static gboolean read_servers(const Subject *subject, GError **error)
{
    PsSwitches switches;
    return drop(subject->route->read_servers(subject->connection, "t", error)) &&
           subject->route->read_switches(subject->connection, &switches, error);
}

static gboolean read_regions(const Subject *subject, GError **error)
{
    const GPtrArray *regions = subject->table->regions;
    return subject->route->read_loads(subject->connection, subject->table, error) &&
           subject->route->read_readiness(subject->connection, (PsRegion **)regions->pdata,
                                          regions->len, error);
}

/* The corpus depends on the order of these two lists. */
static gboolean (*const reads[])(const Subject *, GError **) = {
    connect_and_list, read_namespace, read_table, read_rows, write_rows, read_servers, read_regions,
};

static const PsChange changes[] = {
    {.kind = PS_CHANGE_CREATE, .table = "t"},
    {.kind = PS_CHANGE_SET, .table = "t", .family = "f", .key = "k", .to = "v"},
    {.kind = PS_CHANGE_UNSET, .table = "t", .key = "k"},
    {.kind = PS_CHANGE_SET, .namespace = "n", .key = "k", .to = "v"},
    {.kind = PS_CHANGE_SPLIT, .table = "t"},
    {.kind = PS_CHANGE_MERGE, .table = "t"},
    {.kind = PS_CHANGE_MOVE, .table = "t", .to = "fake:1"},
};

static gboolean make_change(const Subject *subject, PsChange change, GError **error)
{
    change.schema = change.kind == PS_CHANGE_CREATE ? subject->table->schema : NULL;
    change.regions = subject->table->regions;
    change.boundary = subject->keys->pdata[0];
    PsChange *request = &change;
    return subject->route->check(subject->connection, &request, 1, error) &&
           subject->route->carry_out(subject->connection, &request, 1, error);
}

static void add_region(GPtrArray *regions, const char *start, const char *end)
{
    static const char info[] = "\x08\1\x12\x06\x0A\1d\x12\1t";
    PsRegion *region = g_new(PsRegion, 1);
    *region = (PsRegion){.start = g_bytes_new(start, strlen(start)),
                         .end = g_bytes_new(end, strlen(end)),
                         .server = g_strdup("fake:1"),
                         .encoded_name = g_strdup(start),
                         .name = g_bytes_new(start, strlen(start)),
                         .info = g_bytes_new(info, strlen(info))};
    g_ptr_array_add(regions, region);
}

static void play(guint operation)
{
    PsWireOptions options = {.timeout = G_TIME_SPAN_HOUR, .kerberos = (input.mode & KERBEROS) != 0};
    g_autoptr(PsRpc) rpc = fake_client_new(
        input.mode & ZOOKEEPER ? "hbase+zk://fake" : "hbase+rpc://fake", &options, input.used_up);
    rpc->is_hbase_1 = (input.mode & HBASE_1) != 0;
    rpc->base.abilities = input.mode & RIGHTS ? PS_CAN_CHECK_RIGHTS : 0;
    g_autoptr(PsLiveTable) table = ps_live_table_new("t");
    table->schema = ps_schema_new("t");
    table->regions = ps_regions_new();
    add_region(table->regions, "", "k");
    add_region(table->regions, "k", "");
    g_autoptr(GPtrArray) keys = ps_keys_new();
    g_ptr_array_add(keys, g_bytes_new("a", 1));
    Subject subject = {
        .connection = &rpc->base, .route = rpc->base.route, .table = table, .keys = keys};

    /* Twice, since a failure must leave the connection fit for the next call. */
    g_autoptr(GError) error = NULL;
    for (int round = 0; round < 2; round++)
        check_outcome(operation < G_N_ELEMENTS(reads)
                          ? reads[operation](&subject, &error)
                          : make_change(&subject, changes[operation - G_N_ELEMENTS(reads)], &error),
                      &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    g_autoptr(GCancellable) used_up = g_cancellable_new();
    input.mode = data[0];
    input.rest = (ProtobufCBinaryData){.len = size - 2, .data = (guint8 *)data + 2};
    input.used_up = used_up;
    fake_server = (FakeServer){.answer = answer};
    play(data[1] % (G_N_ELEMENTS(reads) + G_N_ELEMENTS(changes)));
    return 0;
}
