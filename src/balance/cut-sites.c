#include "balance/cut-sites.h"

#include "model/reshape-rules.h"

/* Finer cuts than this gain nothing, and cost memory. */
#define MOST_SITES (1U << 21)

/* HBase varies the size at which it splits by an eighth, and a new region needs room to grow. */
static guint64 room_below(guint64 split_size)
{
    return split_size / 4 * 3;
}

guint64 ps_cut_sites_split_size(const PsCutSites *sites, guint regions)
{
    const PsSchema *schema = sites->request->table->schema;
    guint per_server = regions / sites->request->servers->len;
    guint64 size =
        MIN(ps_schema_split_size(schema, per_server), ps_schema_split_size(schema, G_MAXUINT));
    /* No client can read the servers' own setting, but a region that they left whole shows it. */
    gboolean is_assumed = per_server >= 2 && !ps_schema_sets_max_size(schema);
    return is_assumed ? MAX(size, sites->largest_region) : size;
}

/* Returns for each region whether its start must go. A void region joins the one before it, or at
 * the table's start the one after. */
static gboolean *find_doomed(const PsLayoutRequest *request)
{
    gboolean *doomed = g_new0(gboolean, request->table->regions->len);
    gboolean all_void = TRUE;
    for (guint i = 1; i < request->table->regions->len && !request->keep_cuts; i++) {
        PsRegionMarks marks = request->marks[i];
        all_void = all_void && request->marks[i - 1].is_void;
        doomed[i] = !marks.start_is_fixed && (all_void || marks.is_void || marks.start_is_mangled);
    }
    return doomed;
}

static guint64 bytes_between(const PsCutSites *sites, guint start, guint end)
{
    return ps_cut_site(sites, end)->bytes - ps_cut_site(sites, start)->bytes;
}

/* A mangled boundary stays where even the smallest region around it would be too large. Returns
 * whether there is such a one. */
static gboolean reprieve(const PsCutSites *sites, gboolean *doomed)
{
    guint64 room = room_below(ps_cut_sites_split_size(sites, G_MAXUINT));
    gboolean any = FALSE;
    for (guint site = 0; site < ps_cut_sites_end(sites); site++) {
        if (bytes_between(sites, site, site + 1) <= room)
            continue;
        guint end = ps_cut_site(sites, site + 1)->region + !ps_cut_site_is_present(sites, site + 1);
        gboolean follows_real = FALSE;
        for (guint i = ps_cut_site(sites, site)->region; i < end; i++) {
            gboolean is_real = !sites->request->marks[i].is_void;
            doomed[i] = doomed[i] && !(is_real && follows_real);
            any |= is_real && follows_real;
            follows_real |= is_real;
        }
    }
    return any;
}

static void add_site(PsCutSites *sites, PsCutSite site, gboolean is_present)
{
    if (is_present)
        g_array_append_val(sites->present, sites->sites->len);
    site.stretch = sites->present->len - 1;
    g_array_append_val(sites->sites, site);
}

static GBytes *cut_at(const PsLayoutRequest *request, guint position)
{
    g_autoptr(GBytes) key = ps_key_load_cut(request->load, position);
    return ps_schema_restrict_split(request->table->schema, key);
}

/* Whether the key that would cut at `position` does so, and lies inside the region. */
static gboolean can_cut(const PsLayoutRequest *request, const PsRegion *region, guint position)
{
    g_autoptr(GBytes) key = cut_at(request, position);
    return ps_key_load_position_of(request->load, key) == position &&
           ps_key_compare(key, region->start) > 0 &&
           (g_bytes_get_size(region->end) == 0 || ps_key_compare(key, region->end) < 0);
}

/* Adds the sites inside a region, which lies between `start` and `end`. At the position of a
 * boundary that stays, no other site is needed. */
static void add_inner_sites(PsCutSites *sites, PsCutSite start, PsCutSite end,
                            const gboolean *doomed)
{
    const PsLayoutRequest *request = sites->request;
    const PsKeyLoad *load = request->load;
    const PsRegion *region = ps_layout_request_region(request, start.region);
    gboolean is_restricted = ps_schema_restricts_splits(request->table->schema);
    gboolean end_goes = end.region < request->table->regions->len && doomed[end.region];
    guint64 spacing = ps_key_load_total(load) / MOST_SITES;
    if (request->marks[start.region].is_void)
        return;
    for (guint position = MAX(start.position, 1);
         position < MIN(end.position + end_goes, load->count); position++) {
        const PsCutSite *last = ps_cut_site(sites, ps_cut_sites_end(sites));
        gboolean is_edge = position == start.position || position == end.position;
        if (position == last->position ||
            ps_key_load_before(load, position + 1) - last->load <= spacing ||
            ((is_edge || is_restricted) && !can_cut(request, region, position)))
            continue;
        PsCutSite site = {.load = ps_key_load_before(load, position),
                          .bytes = start.bytes,
                          .position = position,
                          .region = start.region};
        if (end.load > start.load)
            site.bytes += (guint64)((PsWide)(end.bytes - start.bytes) * (site.load - start.load) /
                                    (end.load - start.load));
        add_site(sites, site, FALSE);
    }
}

static void add_sites(PsCutSites *sites, const gboolean *doomed)
{
    const PsLayoutRequest *request = sites->request;
    guint count = request->table->regions->len;
    g_array_set_size(sites->sites, 0);
    g_array_set_size(sites->present, 0);
    PsCutSite start = {.is_fixed = TRUE};
    for (guint i = 0; i < count; i++) {
        gboolean is_last = i + 1 == count;
        GBytes *key = ps_layout_request_region(request, i)->end;
        PsCutSite end = {
            .bytes = start.bytes + ps_layout_request_bytes(request, i),
            .position =
                is_last ? request->load->count : ps_key_load_position_of(request->load, key),
            .region = i + 1,
            .is_fixed = is_last || request->keep_cuts || request->marks[i + 1].start_is_fixed,
        };
        end.load = ps_key_load_before(request->load, end.position);
        if (!doomed[i])
            add_site(sites, start, TRUE);
        if (!request->keep_cuts)
            add_inner_sites(sites, start, end, doomed);
        start = end;
    }
    add_site(sites, start, TRUE);
}

PsCutSites *ps_cut_sites_new(const PsLayoutRequest *request)
{
    PsCutSites *sites = g_new(PsCutSites, 1);
    *sites = (PsCutSites){
        .request = request,
        .sites = g_array_new(FALSE, FALSE, sizeof(PsCutSite)),
        .present = g_array_new(FALSE, FALSE, sizeof(guint)),
    };
    for (guint i = 0; i < request->table->regions->len; i++)
        sites->largest_region = MAX(sites->largest_region, ps_layout_request_bytes(request, i));
    g_autofree gboolean *doomed = find_doomed(request);
    add_sites(sites, doomed);
    if (reprieve(sites, doomed))
        add_sites(sites, doomed);
    return sites;
}

void ps_cut_sites_free(PsCutSites *sites)
{
    g_array_unref(sites->sites);
    g_array_unref(sites->present);
    g_free(sites);
}

GBytes *ps_cut_site_key(const PsCutSites *sites, guint site)
{
    if (site == ps_cut_sites_end(sites))
        return g_bytes_new(NULL, 0);
    const PsCutSite *place = ps_cut_site(sites, site);
    return ps_cut_site_is_present(sites, site)
               ? g_bytes_ref(ps_layout_request_region(sites->request, place->region)->start)
               : cut_at(sites->request, place->position);
}

/* Any part of a region that fits fits too, and so taking the furthest reach is always best. */
static gboolean fits(const PsCutSites *sites, guint start, guint end, PsRegionBounds bounds)
{
    if (ps_cut_sites_load(sites, start, end) > bounds.load)
        return FALSE;
    if (bytes_between(sites, start, end) <= room_below(bounds.split_size))
        return TRUE;
    /* A present region that HBase leaves whole may stay, and so may any part of it. */
    const guint *around = &g_array_index(sites->present, guint, ps_cut_site(sites, start)->stretch);
    return end <= around[1] && bytes_between(sites, around[0], around[1]) <= bounds.split_size;
}

guint ps_cut_sites_reach(const PsCutSites *sites, guint from, guint limit, PsRegionBounds bounds)
{
    gboolean is_forward = limit > from;
    guint low = 1;
    guint high = is_forward ? limit - from : from - limit;
    /* The step doubles first, since most regions are short beside the table. */
    while (low < high) {
        guint span = MIN(low * 2, high - (high - low) / 2);
        if (is_forward ? fits(sites, from, from + span, bounds)
                       : fits(sites, from - span, from, bounds))
            low = span;
        else
            high = span - 1;
    }
    return is_forward ? from + low : from - low;
}

guint ps_cut_sites_nearest(const PsCutSites *sites, guint low, guint high, guint64 load)
{
    while (high - low > 1) {
        guint middle = low + (high - low) / 2;
        if (ps_cut_site(sites, middle)->load <= load)
            low = middle;
        else
            high = middle;
    }
    return (PsWide)load * 2 <=
                   (PsWide)ps_cut_site(sites, low)->load + ps_cut_site(sites, high)->load
               ? low
               : high;
}
