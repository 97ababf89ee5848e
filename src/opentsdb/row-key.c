#include "opentsdb/row-key.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define JAVA_INT_BYTES 4

gboolean ps_key_layout_check(const PsKeyLayout *layout, GError **error)
{
    guint width = layout->salt_width;
    if (width > 0 && width < JAVA_INT_BYTES && layout->salt_buckets > 1U << (8 * width))
        return ps_fail(error, PS_ERROR_INPUT,
                       "%u salt buckets do not fit a salt of %u byte%s, which holds %u; widen the "
                       "salt or use fewer buckets",
                       layout->salt_buckets, width, ps_plural(width), 1U << (8 * width));
    if (layout->random_metrics && layout->metric_width == PS_MAX_WIDTH)
        return ps_fail(error, PS_ERROR_INPUT,
                       "OpenTSDB cannot draw random metric UIDs wider than 7 bytes");
    return TRUE;
}

guint ps_key_layout_buckets(const PsKeyLayout *layout)
{
    return layout->salt_width > 0 ? layout->salt_buckets : 1;
}

guint64 ps_key_layout_last_uid(const PsKeyLayout *layout)
{
    return G_MAXUINT64 >> (8 * (PS_MAX_WIDTH - layout->metric_width));
}

guint ps_key_layout_bucket_at(const PsKeyLayout *layout, guint rank)
{
    if (layout->salt_width <= JAVA_INT_BYTES || layout->salt_width == PS_MAX_WIDTH)
        return rank;
    /* Buckets sort by their remainder first, and the small remainders occur once more often. */
    guint modulus = 1U << (8 * (layout->salt_width - JAVA_INT_BYTES));
    guint rare = layout->salt_buckets / modulus;
    guint frequent_remainders = layout->salt_buckets % modulus;
    if (rare == 0 || rank < frequent_remainders * (rare + 1))
        return rank % (rare + 1) * modulus + rank / (rare + 1);
    rank -= frequent_remainders * (rare + 1);
    return rank % rare * modulus + frequent_remainders + rank / rare;
}

gsize ps_key_layout_put_prefix(const PsKeyLayout *layout, PsRowPrefix prefix,
                               guint8 out[PS_MAX_PREFIX_BYTES])
{
    /* OpenTSDB shifts a Java int, and Java takes the distance of a shift modulo 32. */
    ps_bytes_put_number(out, layout->salt_width, (guint64)prefix.bucket << 32 | prefix.bucket);
    ps_bytes_put_number(out + layout->salt_width, layout->metric_width, prefix.uid);
    ps_bytes_put_number(out + layout->salt_width + layout->metric_width, PS_HOUR_BYTES,
                        prefix.hour);
    return layout->salt_width + layout->metric_width + PS_HOUR_BYTES;
}

static GBytes *cut_of_size(const PsKeyLayout *layout, PsRowPrefix prefix, gsize size)
{
    guint8 bytes[PS_MAX_PREFIX_BYTES];
    ps_key_layout_put_prefix(layout, prefix, bytes);
    return g_bytes_new(bytes, size);
}

GBytes *ps_key_layout_bucket_cut(const PsKeyLayout *layout, guint bucket)
{
    return cut_of_size(layout, (PsRowPrefix){bucket}, layout->salt_width);
}

GBytes *ps_key_layout_metric_cut(const PsKeyLayout *layout, guint bucket, guint64 uid)
{
    return cut_of_size(layout, (PsRowPrefix){bucket, uid},
                       layout->salt_width + layout->metric_width);
}

gboolean ps_key_layout_parse_row(const PsKeyLayout *layout, GBytes *key, PsRowPrefix *prefix)
{
    gsize size = 0;
    const guint8 *bytes = g_bytes_get_data(key, &size);
    gsize hour_at = layout->salt_width + layout->metric_width;
    if (size < hour_at + PS_HOUR_BYTES ||
        (size - hour_at - PS_HOUR_BYTES) % (layout->tagk_width + layout->tagv_width) != 0)
        return FALSE;
    *prefix = (PsRowPrefix){
        (guint32)ps_bytes_get_number(bytes, layout->salt_width),
        ps_bytes_get_number(bytes + layout->salt_width, layout->metric_width),
        (guint32)ps_bytes_get_number(bytes + hour_at, PS_HOUR_BYTES),
    };
    guint8 expected[PS_MAX_PREFIX_BYTES];
    gsize prefix_size = ps_key_layout_put_prefix(layout, *prefix, expected);
    return prefix->bucket < ps_key_layout_buckets(layout) && prefix->hour % PS_HOUR_SECONDS == 0 &&
           memcmp(bytes, expected, prefix_size) == 0;
}
