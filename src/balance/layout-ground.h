/* What all layouts of one table share. */
#pragma once

#include "balance/cut-sites.h"
#include "balance/placement.h"

typedef struct {
    PsCutSites *sites;
    GPtrArray *servers; /* the request's, in the order in which a placement numbers them */
    guint *homes;       /* the number of each live region's server, or PS_NO_SERVER */
} PsLayoutGround;

/* `request` outlives the ground, which the caller clears. */
PsLayoutGround ps_layout_ground(const PsLayoutRequest *request);
void ps_layout_ground_clear(PsLayoutGround *ground);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PsLayoutGround, ps_layout_ground_clear)
