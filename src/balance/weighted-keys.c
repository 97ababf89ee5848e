#include "balance/weighted-keys.h"

#include <string.h>

static PsLoadLine *lay_out(const PsLayout *layout, const PsInventory *inventory, guint spare,
                           PsLoadScale scale)
{
    guint count = inventory->metrics->len;
    g_assert(count > 0 || spare == 0); /* Spare metrics take the mean of the others. */
    PsLoadLine *line = g_new(PsLoadLine, 1);
    *line = (PsLoadLine){
        .layout = *layout,
        .inventory = inventory,
        .length = count + spare,
        .repeats = inventory->by_bucket ? 1 : ps_layout_buckets(layout),
        .scale = scale,
        .before = g_new0(guint64, count + spare + 1),
    };
    for (guint i = 0; i < line->length; i++) {
        line->before[i + 1] =
            i < count ? line->before[i] + ps_load_scaled(scale, ps_inventory_at(inventory, i)->load)
                      : (guint64)((PsWide)line->before[count] * (i + 1) / count);
        line->largest = MAX(line->largest, ps_load_line_load(line, i));
    }
    return line;
}

PsLoadLine *ps_load_line_new(const PsLayout *layout, const PsInventory *inventory)
{
    return lay_out(layout, inventory, 0, PS_UNSCALED);
}

PsLoadLine *ps_load_line_for_planning(const PsLayout *layout, const PsInventory *inventory,
                                      guint spare)
{
    guint count = inventory->metrics->len;
    guint64 divisor = 0;
    guint64 largest = 0;
    for (guint i = 0; i < count; i++) {
        divisor = ps_greatest_common_divisor(ps_inventory_at(inventory, i)->load, divisor);
        largest = MAX(largest, ps_inventory_at(inventory, i)->load);
    }
    divisor = MAX(divisor, 1);
    guint64 factor = PS_LOAD_LIMIT / MAX(largest / divisor, 1);
    /* A multiple of the count makes the mean whole. */
    if (count > 0 && factor > count)
        factor -= factor % count;
    return lay_out(layout, inventory, spare, (PsLoadScale){divisor, factor});
}

PsLoadLine *ps_load_line_capped(const PsLoadLine *line, guint64 cap)
{
    PsLoadLine *capped = g_memdup2(line, sizeof *line);
    capped->largest = MIN(line->largest, cap);
    capped->before = g_new0(guint64, line->length + 1);
    for (guint i = 0; i < line->length; i++)
        capped->before[i + 1] = capped->before[i] + MIN(ps_load_line_load(line, i), cap);
    return capped;
}

void ps_load_line_free(PsLoadLine *line)
{
    if (line == NULL)
        return;
    g_free(line->before);
    g_free(line);
}

PsWide ps_load_line_before(const PsLoadLine *line, guint64 position)
{
    return (PsWide)(position / line->length) * line->before[line->length] +
           line->before[position % line->length];
}

PsWide ps_load_line_total(const PsLoadLine *line)
{
    return (PsWide)line->repeats * line->before[line->length];
}

guint64 ps_load_line_last_within(const PsLoadLine *line, PsWide load)
{
    if (load >= ps_load_line_total(line))
        return ps_load_line_end(line);
    guint64 sum = line->before[line->length];
    guint64 rest = (guint64)(load % sum);
    guint low = 0;
    guint high = line->length;
    while (high - low > 1) {
        guint middle = low + (high - low) / 2;
        if (line->before[middle] <= rest)
            low = middle;
        else
            high = middle;
    }
    return (guint64)(load / sum) * line->length + low;
}

static PsRowPrefix prefix_at(const PsLoadLine *line, guint64 position)
{
    guint index = position % line->length;
    guint listed = MIN(index, line->inventory->metrics->len - 1);
    const PsMetric *metric = ps_inventory_at(line->inventory, listed);
    guint bucket = line->inventory->by_bucket
                       ? metric->bucket
                       : ps_layout_bucket_at(&line->layout, position / line->length);
    return (PsRowPrefix){bucket, metric->uid + (index - listed)};
}

GBytes *ps_load_line_cut(const PsLoadLine *line, guint64 position)
{
    PsRowPrefix prefix = prefix_at(line, position);
    if (prefix.bucket != prefix_at(line, position - 1).bucket)
        return ps_layout_bucket_cut(&line->layout, prefix.bucket);
    return ps_layout_metric_cut(&line->layout, prefix.bucket, prefix.uid);
}

guint64 ps_load_line_position_of(const PsLoadLine *line, GBytes *key, guint32 hour)
{
    gsize key_size = 0;
    const guint8 *key_bytes = g_bytes_get_data(key, &key_size);
    guint64 low = 0;
    guint64 high = ps_load_line_end(line);
    while (low < high) {
        guint64 middle = low + (high - low) / 2;
        PsRowPrefix prefix = prefix_at(line, middle);
        prefix.hour = hour;
        guint8 bytes[PS_MAX_PREFIX_BYTES];
        gsize size = ps_layout_put_prefix(&line->layout, prefix, bytes);
        if (memcmp(bytes, key_bytes, MIN(size, key_size)) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
