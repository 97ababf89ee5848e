/* Which region holds a key, and which server that region. A table's map is read from hbase:meta
 * once, and kept until a call by it fails. */
#pragma once

#include "cluster/rpc/client.h"

typedef struct {
    GBytes *name; /* the full one */
    GBytes *start;
    GBytes *end;
    PsAddress *server; /* NULL when it has none */
} PsLocation;

GHashTable *ps_region_maps_new(void);

/* The table's PsLocation in key order, which `rpc` owns until they are forgotten. They may have
 * holes. PS_ERROR_TABLE_NOT_FOUND if there is none. */
const GPtrArray *ps_rpc_map_table(PsRpc *rpc, const char *table, GError **error);

void ps_rpc_forget_table(PsRpc *rpc, const char *table);

typedef enum {
    PS_LOCATE_AT,     /* the region that holds the key */
    PS_LOCATE_BEFORE, /* that of the keys just below it; the last one for the empty key */
} PsLocateSide;

/* A region that has a server, from that map. `key` may be NULL for the empty key. */
const PsLocation *ps_rpc_locate(PsRpc *rpc, const char *table, GBytes *key, PsLocateSide side,
                                GError **error);

/* Ends a failed call to a table's regions: forgets its map, and sets `error` to `cause`, which it
 * takes, or to the lasting cause behind it, as that the table is disabled. Returns FALSE. */
gboolean ps_rpc_fail_in_table(PsRpc *rpc, const char *table, GError **cause, GError **error);
