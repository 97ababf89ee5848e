#include "report/text-rebalance.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"

#define MOST_UNFOLDED 24
#define SHOWN_WHEN_FOLDED 8
#define WIDEST_KEY 40
#define BAR_WIDTH 24

#define DEEPER PS_INDENT "  "

static void print_bar(const PsPrinter *printer, double share)
{
    int length = (int)(share * BAR_WIDTH + 0.5);
    ps_print(printer, PS_TONE_PLAIN, "%s", length > 0 ? "  " : "");
    for (int i = 0; i < length; i++)
        ps_print(printer, PS_TONE_FAINT, "%s", printer->unicode ? "█" : "#");
}

static int compare_descending(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* A long list shows only its busiest rows. */
typedef struct {
    double least_share;
    guint left; /* rows of exactly that share that may still be shown */
    guint hidden;
} Fold;

static Fold fold_for(const PsPrinter *printer, GArray *shares)
{
    if (printer->verbosity == PS_VERBOSE || shares->len <= MOST_UNFOLDED)
        return (Fold){0};
    g_array_sort(shares, compare_descending);
    Fold fold = {.least_share = g_array_index(shares, double, SHOWN_WHEN_FOLDED - 1)};
    fold.hidden = shares->len - SHOWN_WHEN_FOLDED;
    for (guint i = 0; i < SHOWN_WHEN_FOLDED; i++)
        fold.left += g_array_index(shares, double, i) == fold.least_share;
    return fold;
}

static gboolean shows(Fold *fold, double share)
{
    if (fold->hidden == 0 || share > fold->least_share)
        return TRUE;
    if (share < fold->least_share || fold->left == 0)
        return FALSE;
    fold->left--;
    return TRUE;
}

static void print_fold(const PsPrinter *printer, Fold fold, const char *noun)
{
    if (fold.hidden > 0)
        ps_print_line(printer, PS_TONE_FAINT,
                      DEEPER "... and %u %s that are no busier (-v shows all)", fold.hidden, noun);
}

static char *format_start(const PsRegionShare *region, PsKeyStyle style)
{
    return g_bytes_get_size(region->start) > 0 ? ps_key_format(region->start, style)
                                               : g_strdup("(first)");
}

static void print_regions(const PsPrinter *printer, const PsLoadMap *map, PsKeyStyle style)
{
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(double));
    int width = 0;
    for (guint i = 0; i < map->regions->len; i++) {
        const PsRegionShare *region = &g_array_index(map->regions, PsRegionShare, i);
        g_autofree char *start = format_start(region, style);
        width = MAX(width, MIN((int)strlen(start), WIDEST_KEY));
        g_array_append_val(shares, region->share);
    }
    Fold fold = fold_for(printer, shares);
    for (guint i = 0; i < map->regions->len; i++) {
        const PsRegionShare *region = &g_array_index(map->regions, PsRegionShare, i);
        if (!shows(&fold, region->share))
            continue;
        g_autofree char *start = format_start(region, style);
        g_autofree char *size = ps_format_rough_size(region->bytes);
        ps_print_line(printer, PS_TONE_PLAIN, DEEPER "region %-*s %5.1f%%  %10s  on %s", width,
                      start, 100 * region->share, size, region->server);
    }
    print_fold(printer, fold, "regions");
}

static void print_servers(const PsPrinter *printer, const PsLoadMap *map)
{
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(double));
    int width = 0;
    for (guint i = 0; i < map->servers->len; i++) {
        const PsServerShare *server = &g_array_index(map->servers, PsServerShare, i);
        width = MAX(width, (int)strlen(server->name));
        g_array_append_val(shares, server->share);
    }
    Fold fold = fold_for(printer, shares);
    for (guint i = 0; i < map->servers->len; i++) {
        const PsServerShare *server = &g_array_index(map->servers, PsServerShare, i);
        if (!shows(&fold, server->share))
            continue;
        ps_print(printer, PS_TONE_PLAIN, DEEPER "server %-*s %5.1f%% in %u region%s", width,
                 server->name, 100 * server->share, server->regions, ps_plural(server->regions));
        if (!server->counts)
            ps_print(printer, PS_TONE_WARNING, ", drained or in another group");
        if (server->regions == 1 && server->share * BAR_WIDTH >= 0.5)
            ps_print(printer, PS_TONE_PLAIN, " ");
        print_bar(printer, server->share);
        ps_print_end(printer);
    }
    print_fold(printer, fold, "servers");
}

static void print_map(const PsPrinter *printer, const char *title, const PsLoadMap *map,
                      PsKeyStyle style)
{
    ps_print(printer, PS_TONE_STRONG, PS_INDENT "%s:", title);
    ps_print(printer, PS_TONE_PLAIN,
             " the busiest server gets %.2f times the mean, and the busiest region %.2f",
             map->server_imbalance, map->region_imbalance);
    ps_print_end(printer);
    print_regions(printer, map, style);
    print_servers(printer, map);
}

static void print_idle(const PsPrinter *printer, const PsRebalance *rebalance)
{
    static const char *const reasons[][2] = {
        {"balanced", "no cuts or moves could spread this load much better"},
        {"within-noise", "chance alone may explain that in so few rows"},
        {"no-gain", "no step that it may take would spread this load much better"},
        {"exempt", "OpenTSDB's UID and tree tables need not be spread"},
        {"no-load", "its load is not known"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(reasons); i++)
        if (g_str_equal(rebalance->idle_reason, reasons[i][0]))
            ps_print_line(printer, PS_TONE_PLAIN, PS_INDENT "nothing to do: %s", reasons[i][1]);
}

static void print_cost(const PsPrinter *printer, const PsRebalance *rebalance)
{
    g_autofree char *size = ps_format_rough_size(rebalance->rewritten_bytes);
    const PsLoadMap *after = rebalance->after;
    if (after == NULL && rebalance->rewritten_bytes > 0)
        ps_print_line(printer, PS_TONE_PLAIN, PS_INDENT "HBase will rewrite about %s", size);
    if (rebalance->before->locality < 0)
        return;
    ps_print(printer, PS_TONE_PLAIN, PS_INDENT "locality: %.0f%% before",
             100 * rebalance->before->locality);
    if (after != NULL && after->locality >= 0)
        ps_print(printer, PS_TONE_PLAIN, ", %.0f%% after", 100 * after->locality);
    ps_print_end(printer);
}

void ps_print_rebalance(const PsPrinter *printer, const PsTableResult *table)
{
    const PsRebalance *rebalance = table->rebalance;
    if (rebalance == NULL)
        return;
    if (rebalance->before->server_imbalance > 0)
        print_map(printer, rebalance->planned != NULL ? "before" : "now", rebalance->before,
                  table->style);
    if (rebalance->idle_reason != NULL)
        print_idle(printer, rebalance);
    if (rebalance->planned == NULL)
        return;
    if (rebalance->after != NULL)
        print_map(printer, "after", rebalance->after, table->style);
    else
        print_map(printer, "planned", rebalance->planned, table->style);
    print_cost(printer, rebalance);
}
