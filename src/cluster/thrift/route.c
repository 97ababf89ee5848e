#include "cluster/thrift/route.h"

#include "base/error.h"
#include "cluster/meta.h"
#include "cluster/thrift/batch.h"
#include "cluster/thrift/call.h"
#include "cluster/thrift/modify.h"
#include "cluster/thrift/rows.h"

static gboolean connect_gateway(PsConnection *connection, GError **error)
{
    return ps_gateway_connect((PsGateway *)connection, error);
}

static PsConnection *dup_gateway(const PsConnection *connection, GCancellable *cancellable)
{
    return &ps_gateway_dup((const PsGateway *)connection, cancellable)->connection;
}

static void free_gateway(PsConnection *connection)
{
    ps_gateway_free((PsGateway *)connection);
}

static void set_timeout(PsConnection *connection, GTimeSpan timeout)
{
    ((PsGateway *)connection)->timeout = timeout;
}

static char *describe(const PsConnection *connection)
{
    return ps_gateway_describe((const PsGateway *)connection);
}

static gboolean reject_reply(const PsConnection *connection, const char *reason, GError **error)
{
    return ps_call_reject((const PsGateway *)connection, reason, error);
}

static GPtrArray *list_tables(PsConnection *connection, GError **error)
{
    return ps_gateway_list_tables((PsGateway *)connection, error);
}

static gboolean has_namespace(PsConnection *connection, const char *name, gboolean *exists,
                              GError **error)
{
    return ps_gateway_has_namespace((PsGateway *)connection, name, exists, error);
}

static gboolean read_namespace(PsConnection *connection, const char *name, GTree **properties,
                               GError **error)
{
    return ps_gateway_read_namespace((PsGateway *)connection, name, properties, error);
}

static gboolean read_states(PsConnection *connection, PsLiveTable *const *tables, guint count,
                            GError **error)
{
    return ps_gateway_read_states((PsGateway *)connection, tables, count, error);
}

static gboolean read_schemas(PsConnection *connection, PsLiveTable *const *tables, guint count,
                             GError **error)
{
    return ps_gateway_read_schemas((PsGateway *)connection, tables, count, error);
}

static gboolean scan_meta(PsConnection *connection, PsMetaScan *scans, guint count, GError **error)
{
    return ps_gateway_scan_meta((PsGateway *)connection, scans, count, error);
}

static GPtrArray *read_servers(PsConnection *connection, const char *table G_GNUC_UNUSED,
                               GError **error)
{
    return ps_meta_list_servers(connection, error);
}

static GPtrArray *scan_rows(PsConnection *connection, const PsScan *scan, GError **error)
{
    return ps_gateway_scan((PsGateway *)connection, scan, error);
}

static GPtrArray *get(PsConnection *connection, const PsColumn *column, const GPtrArray *rows,
                      GError **error)
{
    return ps_gateway_get((PsGateway *)connection, column, rows, error);
}

static gboolean increment(PsConnection *connection, const PsColumn *column, GBytes *row,
                          gint64 amount, gint64 *result, GError **error)
{
    return ps_gateway_increment((PsGateway *)connection, column, row, amount, result, error);
}

static gboolean check_and_put(PsConnection *connection, const PsColumn *column, GBytes *row,
                              GBytes *expected, GBytes *value, gboolean *stored, GError **error)
{
    return ps_gateway_check_and_put((PsGateway *)connection, column, row, expected, value, stored,
                                    error);
}

static gboolean refuse_kind(const PsChange *change, GError **error)
{
    return ps_fail(error, PS_ERROR_ROUTE_UNABLE,
                   "%s needs a %s, and a Thrift gateway has no call for that; reach HBase itself, "
                   "with --server hbase+zk://HOSTS or --hbase-conf DIR",
                   change->table, ps_change_kind_name(change->kind));
}

static gboolean check(PsConnection *connection, PsChange *const *request, guint count,
                      GError **error)
{
    PsGateway *gateway = (PsGateway *)connection;
    const PsChange *change = request[0];
    switch (change->kind) {
    case PS_CHANGE_CREATE:
        return ps_gateway_check_create(gateway, change->schema, change->splits, error);
    case PS_CHANGE_ADD_FAMILY:
    case PS_CHANGE_SET:
    case PS_CHANGE_UNSET:
        return ps_gateway_check_modify(gateway, request, count, error);
    case PS_CHANGE_SPLIT:
    case PS_CHANGE_MERGE:
    case PS_CHANGE_MOVE:
        return refuse_kind(change, error);
    default:
        return TRUE;
    }
}

static gboolean carry_out(PsConnection *connection, PsChange *const *request, guint count,
                          GError **error)
{
    PsGateway *gateway = (PsGateway *)connection;
    const PsChange *change = request[0];
    switch (change->kind) {
    case PS_CHANGE_CREATE_NAMESPACE:
        return ps_gateway_create_namespace(gateway, change->namespace, change->properties, error);
    case PS_CHANGE_CREATE:
        return ps_gateway_create_table(gateway, change->schema, change->splits, error);
    case PS_CHANGE_ADD_FAMILY:
    case PS_CHANGE_SET:
    case PS_CHANGE_UNSET:
        return ps_gateway_modify(gateway, request, count, error);
    default:
        return refuse_kind(change, error);
    }
}

static const PsRoute thrift_route = {
    .peer = "the gateway",
    .connect = connect_gateway,
    .dup = dup_gateway,
    .free = free_gateway,
    .set_timeout = set_timeout,
    .describe = describe,
    .reject_reply = reject_reply,
    .list_tables = list_tables,
    .has_namespace = has_namespace,
    .read_namespace = read_namespace,
    .read_states = read_states,
    .read_schemas = read_schemas,
    .scan_meta = scan_meta,
    .scan = scan_rows,
    .get = get,
    .increment = increment,
    .check_and_put = check_and_put,
    .read_servers = read_servers,
    .check = check,
    .carry_out = carry_out,
};

PsConnection *ps_thrift_connection_new(const PsWireOptions *options, GCancellable *cancellable,
                                       GError **error)
{
    PsGateway *gateway = ps_gateway_new(options, cancellable, error);
    if (gateway == NULL)
        return NULL;
    gateway->connection.route = &thrift_route;
    return &gateway->connection;
}
