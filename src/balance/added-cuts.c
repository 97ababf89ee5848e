#include "balance/added-cuts.h"

/* The positions of one region that is there already, and how many it will become. */
typedef struct {
    guint start;
    guint end;
    guint pieces;
} Stretch;

static guint64 load_of(const PsKeyLoad *load, guint start, guint end)
{
    return ps_key_load_before(load, end) - ps_key_load_before(load, start);
}

static guint latest_end(const PsKeyLoad *load, guint start, guint64 peak)
{
    return ps_key_load_last_within(load, ps_key_load_before(load, start) + peak);
}

/* The fewest pieces of at most `peak`, or more than `most` if those are too few. */
static guint count_pieces(const PsKeyLoad *load, Stretch stretch, guint64 peak, guint most)
{
    guint pieces = 1;
    for (guint at = stretch.start; (at = latest_end(load, at, peak)) < stretch.end;)
        if (++pieces > most)
            break;
    return pieces;
}

/* The least peak at which the stretches make at most `regions` pieces. */
static guint64 least_peak(const PsKeyLoad *load, const Stretch *stretches, guint count,
                          guint regions)
{
    guint64 low = 1;
    guint64 high = load_of(load, stretches[0].start, stretches[count - 1].end);
    while (low < high) {
        guint64 middle = low + (high - low) / 2;
        guint64 pieces = 0;
        for (guint i = 0; i < count && pieces <= regions; i++)
            pieces += count_pieces(load, stretches[i], middle, regions);
        if (pieces <= regions)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static guint pieces_at_level(const PsKeyLoad *load, Stretch stretch, guint64 level)
{
    guint64 even = (load_of(load, stretch.start, stretch.end) + level - 1) / level;
    return MAX(stretch.pieces, MIN(even, stretch.end - stretch.start));
}

static guint64 sum_at_level(const PsKeyLoad *load, const Stretch *stretches, guint count,
                            guint64 level)
{
    guint64 sum = 0;
    for (guint i = 0; i < count; i++)
        sum += pieces_at_level(load, stretches[i], level);
    return sum;
}

/* Gives each stretch the pieces that the least peak needs. Those left over cannot lower the peak,
 * and go where the pieces are heaviest on average. */
static void share_pieces(const PsKeyLoad *load, Stretch *stretches, guint count, guint regions)
{
    guint64 peak = least_peak(load, stretches, count, regions);
    for (guint i = 0; i < count; i++)
        stretches[i].pieces = count_pieces(load, stretches[i], peak, regions);
    guint64 low = 1;
    guint64 level = ps_key_load_total(load);
    while (low < level) {
        guint64 middle = low + (level - low) / 2;
        if (sum_at_level(load, stretches, count, middle) <= regions)
            level = middle;
        else
            low = middle + 1;
    }
    guint64 left = regions - sum_at_level(load, stretches, count, level);
    for (guint i = 0; i < count; i++) {
        guint pieces = pieces_at_level(load, stretches[i], level);
        guint64 more = MIN(left, pieces_at_level(load, stretches[i], MAX(level - 1, 1)) - pieces);
        stretches[i].pieces = pieces + more;
        left -= more;
    }
}

static guint nearest_position(const PsKeyLoad *load, guint64 amount)
{
    guint below = ps_key_load_last_within(load, amount);
    gboolean above_is_nearer = below < load->count && ps_key_load_before(load, below + 1) - amount <
                                                          amount - ps_key_load_before(load, below);
    return below + above_is_nearer;
}

/* Puts each cut where it shares the rest most fairly, among the places that keep the least peak. */
static void cut_stretch(const PsKeyLoad *load, Stretch stretch, GPtrArray *cuts)
{
    guint64 peak = least_peak(load, &stretch, 1, stretch.pieces);
    g_autofree guint *earliest = g_new(guint, stretch.pieces + 1);
    earliest[stretch.pieces] = stretch.end;
    for (guint cut = stretch.pieces; cut-- > 0;) {
        guint64 amount = ps_key_load_before(load, earliest[cut + 1]);
        earliest[cut] = amount <= peak ? 0 : ps_key_load_last_within(load, amount - peak - 1) + 1;
    }
    guint at = stretch.start;
    for (guint cut = 1; cut < stretch.pieces; cut++) {
        guint left = stretch.pieces - cut;
        guint fairest = nearest_position(load, ps_key_load_before(load, at) +
                                                   load_of(load, at, stretch.end) / (left + 1));
        guint low = MAX(earliest[cut], at + 1);
        guint latest = latest_end(load, at, peak);
        guint high = MIN(latest, stretch.end - left);
        at = CLAMP(fairest, low, high);
        g_ptr_array_add(cuts, ps_key_load_cut(load, at));
    }
}

GPtrArray *ps_add_cuts(const PsKeyLoad *load, const GPtrArray *splits, guint regions)
{
    GPtrArray *cuts = ps_keys_new();
    guint count = splits->len + 1;
    if (regions <= count)
        return cuts;
    g_autofree Stretch *stretches = g_new0(Stretch, count);
    for (guint i = 0; i < splits->len; i++)
        stretches[i].end = stretches[i + 1].start = ps_key_load_position_of(load, splits->pdata[i]);
    stretches[count - 1].end = load->count;
    share_pieces(load, stretches, count, regions);
    for (guint i = 0; i < count; i++)
        if (stretches[i].pieces > 1)
            cut_stretch(load, stretches[i], cuts);
    return cuts;
}
