#include "balance/layout.h"

#include "model/change.h"
#include "model/reshape-rules.h"

#define LEVELLING_PASSES 32

static guint start_of(const PsLayout *layout, guint region)
{
    return g_array_index(layout->starts, guint, region);
}

static const PsCutSite *site_of(const PsLayout *layout, guint region)
{
    return ps_cut_site(layout->ground->sites, start_of(layout, region));
}

static guint64 bytes_of(const PsLayout *layout, guint region)
{
    return site_of(layout, region + 1)->bytes - site_of(layout, region)->bytes;
}

static gboolean is_new_cut(const PsLayout *layout, guint region)
{
    return !ps_cut_site_is_present(layout->ground->sites, start_of(layout, region));
}

/* The live regions of which a region gets the whole or a part. */
typedef struct {
    guint first;
    guint end;
    guint real; /* those that are not void */
} Sources;

static Sources sources_of(const PsLayout *layout, guint region)
{
    Sources sources = {
        .first = site_of(layout, region)->region,
        .end = site_of(layout, region + 1)->region + is_new_cut(layout, region + 1),
    };
    for (guint i = sources.first; i < sources.end; i++)
        sources.real += !layout->ground->sites->request->marks[i].is_void;
    return sources;
}

static void weigh_regions(PsLayout *layout)
{
    layout->busiest_region = layout->largest_merged = layout->splits = layout->merges = 0;
    layout->merges_data = FALSE;
    for (guint i = 0; i < layout->count; i++) {
        Sources sources = sources_of(layout, i);
        layout->placed[i].load = site_of(layout, i + 1)->load - site_of(layout, i)->load;
        /* HBase opens a merged region where the first of its parents was. */
        layout->placed[i].home = layout->ground->homes[sources.first];
        layout->busiest_region = MAX(layout->busiest_region, layout->placed[i].load);
        layout->splits += is_new_cut(layout, i);
        layout->merges += sources.end - sources.first - 1;
        layout->merges_data |= sources.real > 1;
        if (sources.real > 1)
            layout->largest_merged = MAX(layout->largest_merged, bytes_of(layout, i));
    }
}

/* Returns each server's load. The caller frees it. */
static guint64 *weigh_servers(PsLayout *layout)
{
    guint64 *loads = g_new0(guint64, layout->ground->servers->len);
    layout->busiest_server = 0;
    for (guint i = 0; i < layout->count; i++) {
        PsPlaced region = layout->placed[i];
        if (region.server == PS_NO_SERVER)
            continue;
        loads[region.server] += region.load;
        layout->busiest_server = MAX(layout->busiest_server, loads[region.server]);
    }
    return loads;
}

PsLayout *ps_layout_new(const PsLayoutGround *ground, GArray *starts)
{
    PsLayout *layout = g_new(PsLayout, 1);
    *layout = (PsLayout){
        .ground = ground,
        .count = starts->len - 1,
        .starts = starts,
        .placed = g_new0(PsPlaced, starts->len - 1),
    };
    weigh_regions(layout);
    for (guint i = 0; i < layout->count; i++)
        layout->placed[i].server = layout->placed[i].home;
    g_free(weigh_servers(layout));
    return layout;
}

void ps_layout_free(PsLayout *layout)
{
    g_array_unref(layout->starts);
    g_free(layout->placed);
    g_free(layout);
}

void ps_layout_place(PsLayout *layout, PsPlacementRule rule)
{
    ps_place(layout->placed, layout->count, rule);
    g_free(weigh_servers(layout));
}

/* Moves the start of `region` to where its server and the previous region's have the most equal
 * loads. Returns whether that helped. */
static gboolean shift_cut(PsLayout *layout, guint region, guint64 *loads, PsRegionBounds bounds)
{
    const PsCutSites *sites = layout->ground->sites;
    guint64 *left = &loads[layout->placed[region - 1].server];
    guint64 *right = &loads[layout->placed[region].server];
    guint before = start_of(layout, region - 1);
    guint after = start_of(layout, region + 1);
    guint64 now = site_of(layout, region)->load;
    guint64 wanted =
        *left > *right ? now - MIN(now, (*left - *right) / 2) : now + (*right - *left) / 2;
    guint site = ps_cut_sites_nearest(sites, ps_cut_sites_reach(sites, after, before + 1, bounds),
                                      ps_cut_sites_reach(sites, before, after - 1, bounds), wanted);
    guint64 then = ps_cut_site(sites, site)->load;
    if (MAX(*left + then - now, *right + now - then) >= MAX(*left, *right))
        return FALSE;
    *left += then - now;
    *right += now - then;
    g_array_index(layout->starts, guint, region) = site;
    return TRUE;
}

void ps_layout_level_servers(PsLayout *layout, PsRegionBounds bounds)
{
    g_autofree guint64 *loads = weigh_servers(layout);
    gboolean helped = TRUE;
    for (guint pass = 0; pass < LEVELLING_PASSES && helped; pass++) {
        helped = FALSE;
        for (guint i = 1; i < layout->count; i++)
            if (is_new_cut(layout, i) && layout->placed[i].server != layout->placed[i - 1].server)
                helped |= shift_cut(layout, i, loads, bounds);
    }
    weigh_regions(layout);
    g_free(weigh_servers(layout));
}

static const PsRegion *first_source(const PsLayout *layout, guint region)
{
    return ps_layout_request_region(layout->ground->sites->request,
                                    site_of(layout, region)->region);
}

static char *server_of(const PsLayout *layout, guint region)
{
    guint server = layout->placed[region].server;
    return server != PS_NO_SERVER ? ((const PsServer *)layout->ground->servers->pdata[server])->name
                                  : first_source(layout, region)->server;
}

GPtrArray *ps_layout_regions(const PsLayout *layout)
{
    GPtrArray *regions = ps_regions_new();
    for (guint i = 0; i < layout->count; i++) {
        PsRegion *region = g_new0(PsRegion, 1);
        region->start = ps_cut_site_key(layout->ground->sites, start_of(layout, i));
        region->end = ps_cut_site_key(layout->ground->sites, start_of(layout, i + 1));
        region->server = g_strdup(server_of(layout, i));
        region->load.stored_bytes = bytes_of(layout, i);
        g_ptr_array_add(regions, region);
    }
    return regions;
}

/* A region that is still to be split at the starts of the layout's regions `first` to `end` - 1. */
typedef struct {
    guint first;
    guint end;
    guint64 bytes_before;
    guint64 bytes_after;
} Parent;

/* Returns Parent for each live region that gets new cuts. */
static GArray *list_parents(const PsLayout *layout)
{
    const PsLayoutRequest *request = layout->ground->sites->request;
    GArray *parents = g_array_new(FALSE, FALSE, sizeof(Parent));
    Parent parent = {.end = 1};
    for (guint live = 0; live < request->table->regions->len; live++) {
        parent.bytes_before = parent.bytes_after;
        parent.bytes_after += ps_layout_request_bytes(request, live);
        parent.first = parent.end;
        for (; parent.end < layout->count && site_of(layout, parent.end)->region == live;
             parent.end++)
            parent.first += !is_new_cut(layout, parent.end);
        g_array_append_val(parents, parent);
    }
    return parents;
}

static guint64 list_splits(const PsLayout *layout, PsChange split, GPtrArray *changes)
{
    g_autoptr(GArray) queue = list_parents(layout);
    guint64 rewritten = 0;
    for (guint i = 0; i < queue->len; i++) {
        Parent parent = g_array_index(queue, Parent, i);
        if (parent.first == parent.end)
            continue;
        guint middle = parent.first + (parent.end - parent.first) / 2;
        g_autoptr(GBytes) key = ps_cut_site_key(layout->ground->sites, start_of(layout, middle));
        split.boundary = key;
        ps_changes_add(changes, &split);
        rewritten += parent.bytes_after - parent.bytes_before;
        guint64 bytes = site_of(layout, middle)->bytes;
        Parent daughters[] = {{parent.first, middle, parent.bytes_before, bytes},
                              {middle + 1, parent.end, bytes, parent.bytes_after}};
        g_array_append_vals(queue, daughters, G_N_ELEMENTS(daughters));
    }
    return rewritten;
}

static guint64 list_merges(const PsLayout *layout, PsChange merge, GPtrArray *changes)
{
    const PsLayoutRequest *request = layout->ground->sites->request;
    const char *reliance = ps_schema_relies_on_boundaries(request->table->schema);
    guint64 rewritten = 0;
    for (guint i = 0; i < layout->count; i++) {
        Sources sources = sources_of(layout, i);
        gboolean follows_real = !request->marks[sources.first].is_void;
        for (guint live = sources.first + 1; live < sources.end; live++) {
            gboolean is_real = !request->marks[live].is_void;
            merge.boundary = ps_layout_request_region(request, live)->start;
            merge.why = (char *)reliance;
            if (reliance == NULL && is_real && follows_real)
                merge.why = "the regions may hold rows or await them";
            merge.needs = merge.why != NULL ? PS_HARM_MERGE : PS_HARM_NONE;
            ps_changes_add(changes, &merge);
            follows_real |= is_real;
        }
        if (sources.end - sources.first > 1)
            rewritten += bytes_of(layout, i);
    }
    return rewritten;
}

guint64 ps_layout_list_steps(const PsLayout *layout, GPtrArray *changes)
{
    char *table = layout->ground->sites->request->table->name;
    guint64 rewritten =
        list_splits(layout, (PsChange){.kind = PS_CHANGE_SPLIT, .table = table}, changes);
    rewritten += list_merges(layout, (PsChange){.kind = PS_CHANGE_MERGE, .table = table}, changes);
    for (guint i = 0; i < layout->count; i++) {
        if (layout->placed[i].server == layout->placed[i].home)
            continue;
        g_autoptr(GBytes) start = ps_cut_site_key(layout->ground->sites, start_of(layout, i));
        ps_changes_add(changes, &(PsChange){.kind = PS_CHANGE_MOVE,
                                            .table = table,
                                            .boundary = start,
                                            .from = first_source(layout, i)->server,
                                            .to = server_of(layout, i)});
    }
    return rewritten;
}
