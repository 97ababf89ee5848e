/* One way of cutting and placing a table, and the steps that lead there. */
#pragma once

#include "balance/layout-ground.h"

typedef struct {
    const PsLayoutGround *ground;
    guint count;      /* of regions */
    GArray *starts;   /* guint: the site of each, and then the last site */
    PsPlaced *placed; /* each region's load and server */
    guint64 busiest_region;
    guint64 busiest_server;

    guint splits;
    guint merges;           /* boundaries that go */
    gboolean merges_data;   /* some merge joins two regions that are not void */
    guint64 largest_merged; /* the bytes of the largest region that such a merge makes */
} PsLayout;

/* Takes `starts`. Each region stays where its splits and merges leave it. */
PsLayout *ps_layout_new(const PsLayoutGround *ground, GArray *starts);
void ps_layout_free(PsLayout *layout);

void ps_layout_place(PsLayout *layout, PsPlacementRule rule);

/* Shifts the new cuts, within `bounds`, so that the servers' loads come closer. */
void ps_layout_level_servers(PsLayout *layout, PsRegionBounds bounds);

/* Returns PsRegion, with keys, server and estimated size. The caller frees the array. */
GPtrArray *ps_layout_regions(const PsLayout *layout);

/* Appends to `changes` the splits, round by round, then the merges, and then the moves. A merge
 * says whether it needs --allow. Returns the bytes that HBase will rewrite after them. */
guint64 ps_layout_list_steps(const PsLayout *layout, GPtrArray *changes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsLayout, ps_layout_free)
