/* A live table and its load, as the planner of balance/layout-plan.h takes them. */
#pragma once

#include "balance/key-load.h"
#include "model/live-table.h"

typedef struct {
    gboolean is_void;          /* it holds no row, and no key can reach it */
    gboolean start_is_fixed;   /* its start key must stay a boundary */
    gboolean start_is_mangled; /* its start key should not stay one */
} PsRegionMarks;

typedef struct {
    const PsLiveTable *table;   /* with its schema, and its regions with their sizes */
    const PsRegionMarks *marks; /* one for each region */
    const PsKeyLoad *load;
    const GPtrArray *servers; /* PsServer: those that count, at least one */
    guint regions;            /* to end with; 0 lets the planner choose */
    gboolean keep_cuts;       /* only moves */
    gboolean may_merge;       /* so a merge of data counts as a step like any other */
    gboolean balancer_is_off; /* so uneven counts would last */
} PsLayoutRequest;

static inline const PsRegion *ps_layout_request_region(const PsLayoutRequest *request, guint index)
{
    return request->table->regions->pdata[index];
}

static inline guint64 ps_layout_request_bytes(const PsLayoutRequest *request, guint index)
{
    PsRegionLoad load = ps_layout_request_region(request, index)->load;
    return load.stored_bytes + load.memstore_bytes;
}
