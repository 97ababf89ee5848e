/* The best boundaries to add to a table whose own boundaries must stay. */
#pragma once

#include "balance/key-load.h"

/* Returns the sorted keys that, beside the sorted `splits`, make `regions` regions whose busiest is
 * as light as can be. They are fewer where the load has too few ranges. The caller frees them. */
GPtrArray *ps_add_cuts(const PsKeyLoad *load, const GPtrArray *splits, guint regions);
