/* A boundary stays if the region that it ends is full enough: keeping one after a light region
 * wastes room that the other regions must make up for. The search finds the lowest such bar that
 * the count allows. New cuts then share out the load between the boundaries that stay. */
#include "balance/recut.h"

#include "balance/shares.h"

#define PRECISION 1024

/* The first `lenient_count` present boundaries are held to `lenient`, and the others to `strict`.
 */
typedef struct {
    guint64 strict;
    guint64 lenient;
    guint lenient_count;
} Bar;

#define KEEP_NONE ((Bar){.strict = G_MAXUINT64})

/* What lies between two boundaries that stay. */
typedef struct {
    guint start;
    guint end;
    guint regions;
    guint64 load;
} Span;

/* Returns the fewest regions under that bar. If `spans` is not NULL, it appends the Span to it. */
static guint sweep(const PsCutSites *sites, PsRegionBounds bounds, Bar bar, GArray *spans)
{
    guint last = ps_cut_sites_end(sites);
    guint regions = 0;
    Span span = {.regions = 1};
    guint start = 0;
    guint reach = ps_cut_sites_reach(sites, start, last, bounds);
    for (guint i = 1; i < sites->present->len; i++) {
        guint site = g_array_index(sites->present, guint, i);
        for (; reach < site; span.regions++) {
            start = reach;
            reach = ps_cut_sites_reach(sites, start, last, bounds);
        }
        guint64 needed = i <= bar.lenient_count ? bar.lenient : bar.strict;
        if (reach > site && !ps_cut_site(sites, site)->is_fixed &&
            ps_cut_sites_load(sites, start, site) < needed)
            continue;
        span.end = site;
        span.load = ps_cut_sites_load(sites, span.start, site);
        regions += span.regions;
        if (spans != NULL)
            g_array_append_val(spans, span);
        span = (Span){.start = site, .regions = 1};
        start = site;
        reach = site < last ? ps_cut_sites_reach(sites, start, last, bounds) : last;
    }
    return regions;
}

guint ps_recut_fewest_regions(const PsCutSites *sites, guint64 split_size)
{
    return sweep(sites, (PsRegionBounds){G_MAXUINT64, split_size}, KEEP_NONE, NULL);
}

guint64 ps_recut_least_peak(const PsCutSites *sites, guint regions, guint64 split_size)
{
    guint64 high = ps_cut_sites_load(sites, 0, ps_cut_sites_end(sites));
    guint64 low = high / regions;
    for (guint site = 0; site < ps_cut_sites_end(sites); site++)
        low = MAX(low, ps_cut_sites_load(sites, site, site + 1));
    while (high - low > low / PRECISION) {
        guint64 middle = low + MIN((high - low) / 2, low);
        if (sweep(sites, (PsRegionBounds){middle, split_size}, KEEP_NONE, NULL) <= regions)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

static Bar find_bar(const PsCutSites *sites, guint regions, PsRegionBounds bounds)
{
    if (sweep(sites, bounds, (Bar){0}, NULL) <= regions)
        return (Bar){0};
    Bar bar = KEEP_NONE;
    for (guint64 high = bounds.load + 1; high - bar.lenient > 1 + bounds.load / PRECISION;) {
        guint64 middle = bar.lenient + (high - bar.lenient) / 2;
        if (sweep(sites, bounds, (Bar){.strict = middle}, NULL) <= regions)
            bar.strict = high = middle;
        else
            bar.lenient = middle;
    }
    /* Many boundaries may lie right at the bar, and the count may allow some of them. */
    for (guint high = sites->present->len; high - bar.lenient_count > 1;) {
        Bar trial = bar;
        trial.lenient_count += (high - bar.lenient_count) / 2;
        if (sweep(sites, bounds, trial, NULL) <= regions)
            bar = trial;
        else
            high = trial.lenient_count;
    }
    return bar;
}

/* Gives each spare region to the span whose regions are the heaviest. */
static void share_out(GArray *spans, guint regions)
{
    g_autofree PsShare *shares = g_new(PsShare, spans->len);
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        shares[i] = (PsShare){
            .weight = span->load, .room = span->end - span->start, .parts = span->regions};
    }
    ps_shares_deal(shares, spans->len, regions);
    for (guint i = 0; i < spans->len; i++)
        g_array_index(spans, Span, i).regions = shares[i].parts;
}

static gboolean span_fits(const PsCutSites *sites, const Span *span, PsRegionBounds bounds)
{
    guint site = span->start;
    for (guint region = 0; region < span->regions && site < span->end; region++)
        site = ps_cut_sites_reach(sites, site, span->end, bounds);
    return site == span->end;
}

static PsRegionBounds tighten(const PsCutSites *sites, const Span *span, PsRegionBounds bounds)
{
    guint64 low = span->load / span->regions;
    while (low < bounds.load && bounds.load - low > low / PRECISION) {
        PsRegionBounds trial = {low + (bounds.load - low) / 2, bounds.split_size};
        if (span_fits(sites, span, trial))
            bounds = trial;
        else
            low = trial.load + 1;
    }
    return bounds;
}

/* Appends the starts of the span's regions. Each takes an equal share of what is left, as far as
 * the others can then stay within their bounds. */
static void cut_evenly(const PsCutSites *sites, const Span *span, PsRegionBounds bounds,
                       GArray *starts)
{
    g_array_append_val(starts, span->start);
    if (span->regions == 1)
        return;
    bounds = tighten(sites, span, bounds);
    /* The first site from which so many regions still reach the end. */
    g_autofree guint *earliest = g_new(guint, span->regions);
    earliest[0] = span->end;
    for (guint left = 1; left < span->regions; left++)
        earliest[left] = earliest[left - 1] > span->start
                             ? ps_cut_sites_reach(sites, earliest[left - 1], span->start, bounds)
                             : span->start;
    guint site = span->start;
    for (guint left = span->regions - 1; left > 0; left--) {
        guint64 fair =
            ps_cut_site(sites, site)->load + ps_cut_sites_load(sites, site, span->end) / (left + 1);
        site =
            ps_cut_sites_nearest(sites, MAX(earliest[left], site + 1),
                                 ps_cut_sites_reach(sites, site, span->end - left, bounds), fair);
        g_array_append_val(starts, site);
    }
}

GArray *ps_recut(const PsCutSites *sites, guint regions, PsRegionBounds bounds)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    guint needed = sweep(sites, bounds, find_bar(sites, regions, bounds), spans);
    guint last = ps_cut_sites_end(sites);
    g_assert(needed <= regions && regions <= last);
    if (needed < regions)
        share_out(spans, regions);
    GArray *starts = g_array_sized_new(FALSE, FALSE, sizeof(guint), regions + 1);
    for (guint i = 0; i < spans->len; i++)
        cut_evenly(sites, &g_array_index(spans, Span, i), bounds, starts);
    return g_array_append_val(starts, last);
}
