/* Write load laid out in key order: every metric, once in each salt bucket.
 *
 * A position counts the pairs of bucket and metric before it. The buckets repeat one another, so
 * time and memory follow the metrics alone. */
#pragma once

#include "opentsdb/inventory.h"
#include "opentsdb/row-key.h"

static inline guint64 ps_greatest_common_divisor(guint64 a, guint64 b)
{
    return b == 0 ? a : ps_greatest_common_divisor(b, a % b);
}

/* From a metric's load to the line's own unit. */
typedef struct {
    guint64 divisor;
    guint64 factor;
} PsLoadScale;

#define PS_UNSCALED ((PsLoadScale){1, 1})

static inline guint64 ps_load_scaled(PsLoadScale scale, guint64 load)
{
    return load / scale.divisor * scale.factor;
}

typedef struct {
    PsLayout layout;
    const PsInventory *inventory;
    guint length;  /* metrics, with those still to come */
    guint repeats; /* of the whole list */
    PsLoadScale scale;
    guint64 largest;
    guint64 *before; /* the load before each metric, then the sum */
} PsLoadLine;

/* `inventory` is in key order, has some load and outlives the line. */
PsLoadLine *ps_load_line_new(const PsLayout *layout, const PsInventory *inventory);

/* The same in a fine unit of its own, so that cuts depend on the loads' proportions alone, and not
 * on how a mean of small loads is rounded. `spare` metrics of the mean load follow the inventory's,
 * under the next UIDs. */
PsLoadLine *ps_load_line_for_planning(const PsLayout *layout, const PsInventory *inventory,
                                      guint spare);

/* The same line with no metric heavier than `cap`, which is above 0. */
PsLoadLine *ps_load_line_capped(const PsLoadLine *line, guint64 cap);

void ps_load_line_free(PsLoadLine *line);

static inline guint64 ps_load_line_end(const PsLoadLine *line)
{
    return (guint64)line->length * line->repeats;
}

static inline guint64 ps_load_line_load(const PsLoadLine *line, guint index)
{
    return line->before[index + 1] - line->before[index];
}

PsWide ps_load_line_before(const PsLoadLine *line, guint64 position);
PsWide ps_load_line_total(const PsLoadLine *line);

/* The last position with at most `load` before it. */
guint64 ps_load_line_last_within(const PsLoadLine *line, PsWide load);

/* The split key at a position above 0. */
GBytes *ps_load_line_cut(const PsLoadLine *line, guint64 position);

/* The first position whose rows of `hour` are not below `key`. */
guint64 ps_load_line_position_of(const PsLoadLine *line, GBytes *key, guint32 hour);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsLoadLine, ps_load_line_free)
