/* OpenTSDB's row key: salt, metric UID, hour, then pairs of tag UIDs. */
#pragma once

#include "base/key.h"

#define PS_MAX_WIDTH 8
#define PS_HOUR_BYTES 4
#define PS_HOUR_SECONDS 3600
#define PS_MAX_PREFIX_BYTES (2 * PS_MAX_WIDTH + PS_HOUR_BYTES)

typedef struct {
    guint metric_width;
    guint tagk_width;
    guint tagv_width;
    guint salt_width; /* 0: no salt */
    guint salt_buckets;
    gboolean random_metrics;
} PsLayout;

#define PS_DEFAULT_LAYOUT ((PsLayout){3, 3, 3, 0, 20, FALSE})

typedef struct {
    guint bucket;
    guint64 uid;
    guint32 hour; /* its start, in seconds since 1970 */
} PsRowPrefix;

/* What OpenTSDB does not check for itself. The widths are in range already. */
gboolean ps_layout_check(const PsLayout *layout, GError **error);

/* 1 without salt. */
guint ps_layout_buckets(const PsLayout *layout);

guint64 ps_layout_last_uid(const PsLayout *layout);

/* The bucket whose salt is number `rank` in key order. That is `rank` itself, but for the salts of
 * 5 to 7 bytes, which begin with a copy of the bucket's low bytes. */
guint ps_layout_bucket_at(const PsLayout *layout, guint rank);

/* Writes salt, metric and hour, and returns their size. */
gsize ps_layout_put_prefix(const PsLayout *layout, PsRowPrefix prefix,
                           guint8 out[PS_MAX_PREFIX_BYTES]);

/* The split key before a bucket, and the one before a metric in it. */
GBytes *ps_layout_bucket_cut(const PsLayout *layout, guint bucket);
GBytes *ps_layout_metric_cut(const PsLayout *layout, guint bucket, guint64 uid);

/* FALSE if OpenTSDB would not write this key under this layout. */
gboolean ps_layout_parse_row(const PsLayout *layout, GBytes *key, PsRowPrefix *prefix);
