/* HBase's Thrift2 gateway, in our own types.
 *
 * A PsGateway is one connection, for one thread at a time. It connects on its first call and again
 * after a broken one. A read whose connection breaks is tried once more; a write never is. Every
 * error is in the PS_ERROR domain, and its message is one line with the cause and the remedy. */
#pragma once

#include <gio/gio.h>

#include "model/schema.h"
#include "net/options.h"

typedef struct PsGateway PsGateway;

/* Checks the URL and options, and opens no socket. `options` must outlive the gateway. Cancelling
 * ends any call at once with PS_ERROR_INTERRUPTED. */
PsGateway *ps_gateway_new(const PsWireOptions *options, GCancellable *cancellable, GError **error);

/* Finds the gateway's mode and makes sure that it is Thrift2. Comes before any other call, and may
 * be repeated after a failure. */
gboolean ps_gateway_connect(PsGateway *gateway, GError **error);

/* Another connection in the mode that `gateway` found, for another thread. Opens no socket yet. */
PsGateway *ps_gateway_dup(const PsGateway *gateway, GCancellable *cancellable);

void ps_gateway_free(PsGateway *gateway);

/* Replaces the timeout from the options for the calls that follow. */
void ps_gateway_set_timeout(PsGateway *gateway, GTimeSpan timeout);

/* For people, such as "thrift://localhost:9090 (framed, compact)". */
char *ps_gateway_describe(const PsGateway *gateway);

/* The canonical names of all tables outside the system namespace, sorted. */
GPtrArray *ps_gateway_list_tables(PsGateway *gateway, GError **error);

gboolean ps_gateway_has_namespace(PsGateway *gateway, const char *name, gboolean *exists,
                                  GError **error);

/* Cheap enough to poll. */
gboolean ps_gateway_table_state(PsGateway *gateway, const char *table, PsTableState *state,
                                GError **error);

/* All stored attributes, and the gateway's typed fields for named settings that are not among them.
 * PS_ERROR_TABLE_NOT_FOUND when the table is missing. */
PsSchema *ps_gateway_read_schema(PsGateway *gateway, const char *table, GError **error);

/* PsRegion, primary replicas only, in key order, covering every key exactly once. While a region is
 * unassigned, or a split or merge shows a hole or an overlap: PS_ERROR_NOT_READY. */
GPtrArray *ps_gateway_read_regions(PsGateway *gateway, const char *table, GError **error);

/* For progress: works in the middle of a create. */
gboolean ps_gateway_count_open_regions(PsGateway *gateway, const char *table, guint *count,
                                       GError **error);

/* Writes nothing. PS_ERROR_UNSAFE_GATEWAY if this gateway would corrupt or drop that create. */
gboolean ps_gateway_check_create(PsGateway *gateway, const PsSchema *schema,
                                 const GPtrArray *splits, GError **error);

/* Both give PS_ERROR_ALREADY_EXISTS when someone else was first. */
gboolean ps_gateway_create_namespace(PsGateway *gateway, const char *name, GError **error);
gboolean ps_gateway_create_table(PsGateway *gateway, const PsSchema *schema,
                                 const GPtrArray *splits, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsGateway, ps_gateway_free)
