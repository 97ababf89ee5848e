#include "balance/partition.h"

/* Where a region that starts at `position` must end at the latest. */
static guint64 latest_end(const PsLoadLine *line, guint64 position, PsWide peak)
{
    return ps_load_line_last_within(line, ps_load_line_before(line, position) + peak);
}

static guint64 earliest_start(const PsLoadLine *line, guint64 end, PsWide peak)
{
    PsWide load = ps_load_line_before(line, end);
    return load <= peak ? 0 : ps_load_line_last_within(line, load - peak - 1) + 1;
}

/* Filling each region to the brim is best: by induction, no other cut lies further right. */
gboolean ps_partition_fits(const PsLoadLine *line, guint regions, PsWide peak)
{
    guint64 position = 0;
    for (guint region = 0; region < regions && position < ps_load_line_end(line); region++)
        position = latest_end(line, position, peak);
    return position == ps_load_line_end(line);
}

PsWide ps_partition_least_peak(const PsLoadLine *line, guint regions)
{
    PsWide mean = (ps_load_line_total(line) + regions - 1) / regions;
    PsWide low = MAX(mean, line->largest);
    PsWide high = mean + line->largest;
    while (low < high) {
        PsWide middle = (low + high) / 2;
        if (ps_partition_fits(line, regions, middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

PsWide ps_partition_level(const PsLoadLine *line, guint regions)
{
    PsWide high = MAX(ps_load_line_total(line) / regions, 1);
    if (high >= line->largest)
        return high;
    PsWide low = 1;
    while (low < high) {
        guint64 middle = (guint64)((low + high + 1) / 2);
        guint64 sum = 0;
        for (guint i = 0; i < line->length; i++)
            sum += MIN(ps_load_line_load(line, i), middle);
        if ((PsWide)sum * line->repeats >= (PsWide)middle * regions)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The end that gives a region from `start` most nearly its share of what is left. */
static guint64 fairest_end(const PsLoadLine *line, guint64 start, guint regions_left)
{
    PsWide before = ps_load_line_before(line, start);
    PsWide scaled_target = before * regions_left + (ps_load_line_total(line) - before);
    guint64 below = ps_load_line_last_within(line, scaled_target / regions_left);
    if (below == ps_load_line_end(line))
        return below;
    PsWide neighbours = ps_load_line_before(line, below) + ps_load_line_before(line, below + 1);
    return neighbours * regions_left < 2 * scaled_target ? below + 1 : below;
}

GPtrArray *ps_partition_cut(const PsLoadLine *line, guint regions)
{
    PsWide peak = ps_partition_least_peak(line, regions);
    guint64 end = ps_load_line_end(line);

    /* A cut before its earliest position would leave too much for the regions after it. */
    g_autofree guint64 *earliest = g_new(guint64, regions + 1);
    earliest[regions] = end;
    for (guint cut = regions; cut-- > 0;)
        earliest[cut] = earliest_start(line, earliest[cut + 1], peak);

    /* A hot metric loosens the peak for all. Aiming by capped loads keeps the others even. */
    PsWide level = ps_partition_level(line, regions);
    g_autoptr(PsLoadLine) capped = ps_load_line_capped(line, (guint64)MIN(level, line->largest));

    GPtrArray *splits = ps_keys_new();
    guint64 start = 0;
    for (guint cut = 1; cut < regions; cut++) {
        guint64 low = MAX(earliest[cut], start + 1);
        guint64 latest = latest_end(line, start, peak);
        guint64 high = MIN(latest, end - (regions - cut));
        guint64 fairest = fairest_end(capped, start, regions - cut + 1);
        start = CLAMP(fairest, low, high);
        g_ptr_array_add(splits, ps_load_line_cut(line, start));
    }
    return splits;
}
