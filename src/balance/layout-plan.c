/* Lays the table out for several counts of regions, and takes the layout that reaches the aims with
 * the fewest steps. The aims are tighter than PS_CLOSE_ENOUGH, so that a second run finds nothing
 * to do though the load has shifted a little. */
#include "balance/layout-plan.h"

#include "balance/evenness.h"
#include "balance/layout.h"
#include "balance/recut.h"
#include "model/change.h"
#include "model/limits.h"
#include "model/reshape-rules.h"

#define SERVER_AIM 1.02
#define REGION_AIM 1.04

/* Without leave to merge, a layout that merges data must be better by this factor than another. */
#define MERGE_PENALTY 1.02

/* And so must one whose regions stay unequal, since fixed boundaries or sizes are in the way. */
#define UNEQUAL_PENALTY 1.03

/* Layouts that are this close count as equally good. */
#define TIE 1.005

/* No work starts for a smaller gain. */
#define LEAST_GAIN 1.025

/* Up to this many regions on each server, every count is tried. */
#define FEW_PER_SERVER 16

/* A cut that rests on fewer rows than this on each side is a guess. */
#define FEWEST_DRAWS_PER_REGION 20

/* The least load of the busiest region, for one count of regions. */
typedef struct {
    guint64 free;  /* under any cuts */
    guint64 bound; /* under those that this table allows */
    guint64 split_size;
} Ideal;

typedef struct {
    const PsLayoutRequest *request;
    const PsCutSites *sites;
    const PsLayoutGround *ground;
    guint servers;
    double fair_server;  /* no layout can keep every server below this load */
    guint present;       /* regions, without the boundaries that must go */
    guint loaded;        /* those of them that get writes */
    gboolean must_recut; /* dropping a mangled boundary leaves a region too large */
    Ideal present_ideal;

    PsLayout *best;
    double best_miss; /* how far it is from the aims; 1 if it reaches them */
    guint best_cost;
    Ideal best_ideal;
} Search;

static double noise(const Search *search, guint parts)
{
    return ps_key_load_noise(search->request->load, parts);
}

static guint64 split_size(const Search *search, guint regions)
{
    return ps_cut_sites_split_size(search->sites, regions);
}

static guint round_up(const Search *search, guint regions)
{
    return (regions + search->servers - 1) / search->servers * search->servers;
}

static PsLayout *present_layout(const Search *search)
{
    return ps_layout_new(search->ground, g_array_copy(search->sites->present));
}

/* Returns the count nearest to `regions` that the sites, the fixed boundaries and the data allow.
 */
static guint feasible_count(const Search *search, guint regions)
{
    guint most = MIN(ps_cut_sites_end(search->sites), PS_MAX_REGIONS);
    while (regions < most) {
        guint fewest = ps_recut_fewest_regions(search->sites, split_size(search, regions));
        guint next = round_up(search, regions + 1);
        if (fewest <= regions)
            return regions;
        /* Under some policies a server's regions may be larger if it has more of them. */
        regions =
            split_size(search, fewest) > split_size(search, regions) ? MIN(next, fewest) : fewest;
    }
    return ps_cut_sites_end(search->sites);
}

static Ideal find_ideal(const Search *search, guint regions, guint64 size)
{
    return (Ideal){
        .free = ps_key_load_least_peak(search->request->load, regions),
        .bound = ps_recut_least_peak(search->sites, regions, size),
        .split_size = size,
    };
}

static gboolean has_equal_regions(const Search *search, const PsLayout *layout, Ideal ideal)
{
    return (double)layout->busiest_region <=
           (double)ideal.free * MAX(PS_CLOSE_ENOUGH, 1 + noise(search, layout->count));
}

/* Takes the layout, and keeps it if it is the best so far. Returns whether it reaches the aims. */
static gboolean offer(Search *search, PsLayout *layout, Ideal ideal)
{
    double server_aim = search->fair_server * (SERVER_AIM + noise(search, search->servers) / 2);
    double miss = MAX((double)layout->busiest_server / server_aim,
                      (double)layout->busiest_region / (double)ideal.bound / REGION_AIM);
    gboolean reaches = miss <= 1;
    miss = MAX(miss, 1) * (layout->merges_data && !search->request->may_merge ? MERGE_PENALTY : 1);
    if (search->request->regions == 0 && !has_equal_regions(search, layout, ideal))
        miss *= UNEQUAL_PENALTY;
    /* Merging a table down is no saving: its owner chose the count for a reason. */
    guint shrinkage = MAX(search->loaded, layout->count) - layout->count;
    guint cost = layout->splits + layout->merges + shrinkage;
    if (search->best == NULL || miss * TIE < search->best_miss ||
        (miss <= search->best_miss * TIE && cost < search->best_cost)) {
        g_clear_pointer(&search->best, ps_layout_free);
        search->best = layout;
        search->best_miss = miss;
        search->best_cost = cost;
        search->best_ideal = ideal;
    } else {
        ps_layout_free(layout);
    }
    return reaches;
}

static PsPlacementRule placement_rule(const Search *search)
{
    return (PsPlacementRule){
        .servers = search->servers,
        .good_enough = (guint64)(search->fair_server * SERVER_AIM),
        .may_be_uneven = search->request->keep_cuts && search->request->balancer_is_off,
    };
}

static guint64 best_server(const Search *search, guint regions)
{
    guint expected = ps_fewest_regions((PsHeadcount){.servers = search->servers});
    return ps_key_load_best_server(search->request->load, MAX(regions, expected), search->servers);
}

/* A boundary stays if no region then exceeds `slack` times the least peak. */
static gboolean try_slack(Search *search, guint regions, Ideal ideal, double slack)
{
    PsRegionBounds bounds = {
        .load = MAX(ideal.bound, (guint64)((double)ideal.bound * slack)),
        .split_size = ideal.split_size,
    };
    PsLayout *layout = ps_layout_new(search->ground, ps_recut(search->sites, regions, bounds));
    PsPlacementRule rule = placement_rule(search);
    ps_layout_place(layout, rule);
    if (layout->busiest_server > rule.good_enough)
        ps_layout_level_servers(layout, bounds);
    return offer(search, layout, ideal);
}

static void try_count(Search *search, guint regions)
{
    Ideal ideal = find_ideal(search, regions, split_size(search, regions));
    if (try_slack(search, regions, ideal, REGION_AIM) ||
        try_slack(search, regions, ideal, SERVER_AIM) || try_slack(search, regions, ideal, 1) ||
        regions % search->servers == 0 ||
        (double)search->best->busiest_server <=
            (double)best_server(search, regions) * PS_CLOSE_ENOUGH)
        return;
    /* Where the servers cannot have equal counts, the regions must differ for their sake. */
    static const double slacks[] = {1.06, 1.1, 1.2, 1.35};
    for (guint i = 0; i < G_N_ELEMENTS(slacks); i++)
        try_slack(search, regions, ideal, slacks[i]);
}

static void try_moves_alone(Search *search)
{
    PsLayout *layout = present_layout(search);
    ps_layout_place(layout, placement_rule(search));
    offer(search, layout, search->present_ideal);
}

static gboolean is_near(const Search *search, guint regions, guint mark)
{
    return regions + search->servers > mark && regions < mark + 3 * search->servers;
}

static void try_counts(Search *search)
{
    guint servers = search->servers;
    guint fewest = ps_recut_fewest_regions(search->sites, split_size(search, G_MAXUINT));
    /* Regions that can be neither merged nor loaded come on top of the two for each server. */
    guint low = round_up(search, MAX(fewest - 1 + 2 * servers, search->loaded / 2));
    guint high = MAX(FEW_PER_SERVER * servers, MAX(search->present, low) + 3 * servers);
    guint64 draws = search->request->load->draws;
    guint64 most = draws > 0 ? MAX(draws / FEWEST_DRAWS_PER_REGION, MAX(search->present, 2)) : high;
    if (search->present >= 2 * servers && !search->must_recut)
        try_moves_alone(search);
    for (guint regions = low, tried = 0; regions <= high; regions += servers) {
        if (regions > FEW_PER_SERVER * servers && !is_near(search, regions, low) &&
            !is_near(search, regions, search->loaded) && !is_near(search, regions, search->present))
            continue;
        guint count = feasible_count(search, (guint)MIN(regions, most));
        guint fewest_steps = MAX(count, search->present) - MIN(count, search->present);
        if (count != tried &&
            (search->best == NULL || search->best_miss > TIE || fewest_steps < search->best_cost))
            try_count(search, count);
        tried = count;
    }
}

static gboolean has_homeless(const PsLayout *layout)
{
    for (guint i = 0; i < layout->count; i++)
        if (layout->placed[i].home == PS_NO_SERVER)
            return TRUE;
    return FALSE;
}

/* By how much the best layout beats the present one. Each is judged by the worse of its servers and
 * its regions, since a gain for one that the other pays for is none. */
static double find_gain(const Search *search, const PsLayout *present)
{
    const PsLayout *best = search->best;
    if (search->request->keep_cuts)
        return (double)present->busiest_server / (double)best->busiest_server;
    Ideal now = search->present_ideal;
    Ideal then = search->best_ideal;
    gboolean is_free = has_equal_regions(search, best, then);
    double server = (double)best_server(search, present->count);
    return MAX((double)present->busiest_server / server,
               (double)present->busiest_region / (double)(is_free ? now.free : now.bound)) /
           MAX((double)best->busiest_server / server,
               (double)best->busiest_region / (double)(is_free ? then.free : then.bound));
}

/* Leaves the best layout in the search, unless the present one is close enough. */
static PsLayoutVerdict choose(Search *search, const PsLayout *present)
{
    const PsLayoutRequest *request = search->request;
    guint wanted = request->regions > 0 ? feasible_count(search, request->regions) : 0;
    gboolean may_stay =
        !has_homeless(present) && !search->must_recut && (wanted == 0 || wanted == present->count);
    Ideal ideal = search->present_ideal;
    double servers = (double)present->busiest_server / (double)best_server(search, present->count);
    double regions = request->keep_cuts ? 1 : (double)present->busiest_region / (double)ideal.free;
    double server_noise = 1 + noise(search, search->servers);
    if (may_stay && servers <= MAX(PS_CLOSE_ENOUGH, server_noise) &&
        (request->keep_cuts || has_equal_regions(search, present, ideal)))
        return MAX(servers, regions) <= PS_CLOSE_ENOUGH ? PS_LAYOUT_BALANCED
                                                        : PS_LAYOUT_WITHIN_NOISE;
    if (request->keep_cuts)
        try_moves_alone(search);
    else if (wanted > 0)
        try_count(search, wanted);
    else
        try_counts(search);
    g_assert(search->best != NULL);
    return may_stay && find_gain(search, present) <= MAX(LEAST_GAIN, server_noise)
               ? PS_LAYOUT_NO_GAIN
               : PS_LAYOUT_CHANGES;
}

PsLayoutPlan *ps_layout_plan_new(const PsLayoutRequest *request)
{
    g_auto(PsLayoutGround) ground = ps_layout_ground(request);
    const PsCutSites *sites = ground.sites;
    const GPtrArray *servers = ground.servers;
    Search search = {
        .request = request,
        .sites = sites,
        .ground = &ground,
        .servers = servers->len,
        .fair_server = MAX((double)ps_key_load_total(request->load) / servers->len,
                           (double)request->load->largest),
        .present = sites->present->len - 1,
    };
    g_autoptr(PsLayout) present = present_layout(&search);
    for (guint i = 0; i < present->count; i++)
        search.loaded += present->placed[i].load > 0;
    search.must_recut = present->largest_merged > split_size(&search, present->count);
    search.present_ideal = find_ideal(
        &search, search.present, MAX(split_size(&search, search.present), sites->largest_region));
    PsLayoutVerdict verdict = choose(&search, present);
    g_autoptr(PsLayout) best = search.best;
    const PsLayout *chosen = verdict == PS_LAYOUT_CHANGES ? best : present;

    PsLayoutPlan *plan = g_new(PsLayoutPlan, 1);
    *plan = (PsLayoutPlan){
        .verdict = verdict,
        .regions = ps_layout_regions(chosen),
        .changes = ps_changes_new(),
        .split_size = split_size(&search, chosen->count),
        .busiest_region = chosen->busiest_region,
        .busiest_server = chosen->busiest_server,
        .best_server = best_server(&search, chosen->count),
    };
    plan->rewritten_bytes = ps_layout_list_steps(chosen, plan->changes);
    return plan;
}

void ps_layout_plan_free(PsLayoutPlan *plan)
{
    g_ptr_array_unref(plan->regions);
    g_ptr_array_unref(plan->changes);
    g_free(plan);
}
