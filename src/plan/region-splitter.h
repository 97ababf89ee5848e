/* The same bytes as HBase's RegionSplitter. A NULL end is RegionSplitter's default. */
#pragma once

#include "base/key.h"

/* HexStringSplit for base 16, DecimalStringSplit for base 10. The ends are digits as text. */
GPtrArray *ps_split_digits(guint base, GBytes *first, GBytes *last, guint regions, GError **error);

/* UniformSplit. */
GPtrArray *ps_split_uniform(GBytes *first, GBytes *last, guint regions, GError **error);
