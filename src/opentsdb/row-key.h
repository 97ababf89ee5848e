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
} PsKeyLayout;

#define PS_DEFAULT_KEY_LAYOUT ((PsKeyLayout){3, 3, 3, 0, 20, FALSE})

typedef struct {
    guint bucket;
    guint64 uid;
    guint32 hour; /* its start, in seconds since 1970 */
} PsRowPrefix;

/* What OpenTSDB does not check for itself. The widths are in range already. */
gboolean ps_key_layout_check(const PsKeyLayout *layout, GError **error);

/* 1 without salt. */
guint ps_key_layout_buckets(const PsKeyLayout *layout);

guint64 ps_key_layout_last_uid(const PsKeyLayout *layout);

/* The bucket whose salt is number `rank` in key order. That is `rank` itself, but for the salts of
 * 5 to 7 bytes, which begin with a copy of the bucket's low bytes. */
guint ps_key_layout_bucket_at(const PsKeyLayout *layout, guint rank);

/* Writes salt, metric and hour, and returns their size. */
gsize ps_key_layout_put_prefix(const PsKeyLayout *layout, PsRowPrefix prefix,
                               guint8 out[PS_MAX_PREFIX_BYTES]);

/* The split key before a bucket, and the one before a metric in it. */
GBytes *ps_key_layout_bucket_cut(const PsKeyLayout *layout, guint bucket);
GBytes *ps_key_layout_metric_cut(const PsKeyLayout *layout, guint bucket, guint64 uid);

/* FALSE if OpenTSDB would not write this key under this layout. */
gboolean ps_key_layout_parse_row(const PsKeyLayout *layout, GBytes *key, PsRowPrefix *prefix);
