/* What `rebalance` found, planned and left behind on one table, besides its changes and findings.
 */
#pragma once

#include "balance/key-load.h"
#include "model/region.h"

typedef struct {
    GBytes *start;
    char *server;
    double share;  /* of the table's writes */
    guint64 bytes; /* an estimate for a region that is still to be made */
} PsRegionShare;

typedef struct {
    char *name;
    guint regions;
    double share;
    gboolean counts; /* else it is drained or outside the group, and yet has regions */
} PsServerShare;

/* How a table's load is spread at one time. */
typedef struct {
    GArray *regions; /* PsRegionShare, in key order */
    GArray *servers; /* PsServerShare, by name */
    /* The busiest one's load over the mean; 0 where the load is not known. */
    double region_imbalance;
    double server_imbalance;
    double locality; /* the share of its stored bytes that are local; below 0 if not known */
} PsLoadMap;

typedef struct PsRebalance {
    PsLoadMap *before;
    PsLoadMap *planned; /* NULL if there is nothing to do */
    PsLoadMap *after;   /* as read back; NULL unless the work was done */
    double best_server_imbalance;
    guint64 rewritten_bytes; /* by HBase's compactions after the planned splits and merges */
    guint moves;             /* made, with those that only got a region ready for its next step */
    const char *idle_reason; /* why nothing is planned, as JSON spells it; else NULL */
} PsRebalance;

/* `regions` holds PsRegion, and `servers` the PsServer that count. `load` may be NULL. The caller
 * frees the map. */
PsLoadMap *ps_load_map_new(const GPtrArray *regions, const GPtrArray *servers,
                           const PsKeyLoad *load);

/* Both take NULL too. */
void ps_load_map_free(PsLoadMap *map);
void ps_rebalance_free(PsRebalance *rebalance);
