/* The places where a table may have a boundary: those that it has and may keep, and those between
 * the ranges of its load. Site 0 is the table's start, and the last site its end. */
#pragma once

#include "balance/layout-request.h"

typedef struct {
    guint64 load;   /* before it */
    guint64 bytes;  /* before it. Inside a region, data is taken to lie as the load does. */
    guint position; /* in the load */
    guint region;   /* the live region that holds the keys from here on */
    guint stretch;  /* the last entry of `present` at or before it */
    gboolean is_fixed;
} PsCutSite;

typedef struct {
    const PsLayoutRequest *request;
    GArray *sites;   /* PsCutSite */
    GArray *present; /* guint: the sites that are boundaries now, with the first and the last */
    guint64 largest_region; /* of the live ones, in bytes */
} PsCutSites;

/* What one region may hold. */
typedef struct {
    guint64 load;
    guint64 split_size; /* above this, HBase would split it */
} PsRegionBounds;

/* Leaves out the boundaries that must go: mangled ones, and one of each void region. `request`
 * outlives the sites. */
PsCutSites *ps_cut_sites_new(const PsLayoutRequest *request);
void ps_cut_sites_free(PsCutSites *sites);

static inline const PsCutSite *ps_cut_site(const PsCutSites *sites, guint site)
{
    return &g_array_index(sites->sites, PsCutSite, site);
}

static inline guint ps_cut_sites_end(const PsCutSites *sites)
{
    return sites->sites->len - 1;
}

static inline guint64 ps_cut_sites_load(const PsCutSites *sites, guint start, guint end)
{
    return ps_cut_site(sites, end)->load - ps_cut_site(sites, start)->load;
}

static inline gboolean ps_cut_site_is_present(const PsCutSites *sites, guint site)
{
    return g_array_index(sites->present, guint, ps_cut_site(sites, site)->stretch) == site;
}

/* Returns the site's key, which is empty at both edges. The caller frees it. */
GBytes *ps_cut_site_key(const PsCutSites *sites, guint site);

/* The size above which HBase would split a region, once the table has `regions` of them. */
guint64 ps_cut_sites_split_size(const PsCutSites *sites, guint regions);

/* The furthest site, up to `limit`, at which a region that begins at `from` may end. With `limit`
 * below `from`, it is the first at which one that ends at `from` may begin. It is never `from`:
 * what lies between two sites is one region, however much it holds. */
guint ps_cut_sites_reach(const PsCutSites *sites, guint from, guint limit, PsRegionBounds bounds);

/* The site from `low` to `high` whose load is nearest to `load`. */
guint ps_cut_sites_nearest(const PsCutSites *sites, guint low, guint high, guint64 load);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsCutSites, ps_cut_sites_free)
