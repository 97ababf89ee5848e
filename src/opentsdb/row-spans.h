/* The time in OpenTSDB's row keys: how much of it one row spans, and how to ask for a part of it.
 */
#pragma once

#include "opentsdb/row-key.h"

/* The rows whose time, in seconds since 1970, is at least `from` and at most `to`. */
typedef struct {
    guint32 from;
    guint32 to;
} PsPeriod;

/* What is known of a table before its rows are seen. */
typedef enum {
    PS_ROWS_UNKNOWN,
    PS_ROWS_HOURLY,
    PS_ROWS_ROLLED_UP,
} PsRowKind;

/* Returns the seconds that a row spans, as far as the times of some rows (guint32) show it. For
 * months and years it is the longest one, so that a step back never falls short. */
guint32 ps_row_span(const GArray *times, PsRowKind kind);

/* Returns key prefixes (GBytes) that match the period's rows and no others, whatever their salt and
 * metric. There are some hundreds at most. The caller frees the array. */
GPtrArray *ps_period_patterns(const PsKeyLayout *layout, PsPeriod period);

/* Returns the mask of those: 1 for each byte that may be anything. The caller frees it. */
GBytes *ps_period_mask(const PsKeyLayout *layout);
