/* The best contiguous cuts of a load line. */
#pragma once

#include "balance/weighted-keys.h"

/* Whether some cuts keep each of `regions` regions within `peak`. */
gboolean ps_partition_fits(const PsLoadLine *line, guint regions, PsWide peak);

/* The least load that the busiest of `regions` regions can have. */
PsWide ps_partition_least_peak(const PsLoadLine *line, guint regions);

/* The load of an ordinary region, once each metric that is heavier has a region to itself. */
PsWide ps_partition_level(const PsLoadLine *line, guint regions);

/* The split keys of exactly `regions` regions, none empty and none above the least peak. There must
 * be at least as many positions as regions. */
GPtrArray *ps_partition_cut(const PsLoadLine *line, guint regions);
