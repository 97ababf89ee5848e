#include "opentsdb/region-contents.h"

#include <string.h>

#include "base/text.h"

/* Sequential UIDs that need this much growth, by both measures, are taken never to come. */
#define FAR_GROWTH_FACTOR 10
#define FAR_GROWTH_UIDS 50000

/* How many pairs of bucket and UID have all their rows below `cut`, or else at least one. */
static PsWide count_below(const PsKeyLayout *layout, guint64 uids, GBytes *cut, gboolean wholly)
{
    gsize cut_size = 0;
    const guint8 *cut_bytes = g_bytes_get_data(cut, &cut_size);
    gsize size = layout->salt_width + layout->metric_width;
    PsWide low = 0;
    PsWide high = (PsWide)ps_key_layout_buckets(layout) * uids;
    while (low < high) {
        PsWide middle = (low + high) / 2;
        PsRowPrefix prefix = {ps_key_layout_bucket_at(layout, (guint)(middle / uids)),
                              (guint64)(middle % uids) + 1};
        guint8 bytes[PS_MAX_PREFIX_BYTES];
        ps_key_layout_put_prefix(layout, prefix, bytes);
        int order = memcmp(bytes, cut_bytes, MIN(size, cut_size));
        if (order < 0 || (order == 0 && cut_size > size && !wholly))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gboolean ps_region_contents(const PsKeyLayout *layout, guint64 highest_uid, const GPtrArray *splits,
                            guint region, PsRegionContents *span)
{
    PsWide begin =
        region > 0 ? count_below(layout, highest_uid, splits->pdata[region - 1], TRUE) : 0;
    PsWide end = region < splits->len
                     ? count_below(layout, highest_uid, splits->pdata[region], FALSE)
                     : (PsWide)ps_key_layout_buckets(layout) * highest_uid;
    if (begin >= end)
        return FALSE;
    *span = (PsRegionContents){(guint)(begin / highest_uid), (guint64)(begin % highest_uid) + 1,
                               (guint)((end - 1) / highest_uid),
                               (guint64)((end - 1) % highest_uid) + 1};
    return TRUE;
}

static void append_uids(GString *out, const PsRegionContents *span, gboolean open_ended)
{
    if (span->first_uid == span->last_uid)
        g_string_append_printf(out, "UID %" G_GUINT64_FORMAT, span->first_uid);
    else if (open_ended)
        g_string_append_printf(out, "UIDs from %" G_GUINT64_FORMAT, span->first_uid);
    else
        g_string_append_printf(out, "UIDs %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT,
                               span->first_uid, span->last_uid);
}

char *ps_region_describe_contents(const PsKeyLayout *layout, const GPtrArray *splits, guint region)
{
    PsRegionContents span;
    if (!ps_region_contents(layout, ps_key_layout_last_uid(layout), splits, region, &span))
        return g_strdup("no key");

    GString *out = g_string_new(NULL);
    gboolean open_ended = span.last_uid == ps_key_layout_last_uid(layout);
    if (layout->salt_width == 0) {
        append_uids(out, &span, open_ended);
        return g_string_free(out, FALSE);
    }
    g_string_append_printf(out, "bucket %u", ps_key_layout_bucket_at(layout, span.first_rank));
    if (span.first_rank != span.last_rank) {
        if (span.first_uid > 1)
            g_string_append_printf(out, " UID %" G_GUINT64_FORMAT, span.first_uid);
        g_string_append_printf(out, " to bucket %u",
                               ps_key_layout_bucket_at(layout, span.last_rank));
        if (!open_ended)
            g_string_append_printf(out, " UID %" G_GUINT64_FORMAT, span.last_uid);
    } else if (span.first_uid > 1 || !open_ended) {
        append_uids(g_string_append(out, ", "), &span, open_ended);
    }
    return g_string_free(out, FALSE);
}

gboolean ps_region_is_unreachable(const PsKeyLayout *layout, guint64 known_uid,
                                  const GPtrArray *splits, guint region)
{
    PsWide horizon = ps_key_layout_last_uid(layout);
    if (!layout->random_metrics && known_uid > 0)
        horizon = MIN(horizon, MAX((PsWide)known_uid * FAR_GROWTH_FACTOR,
                                   (PsWide)known_uid + FAR_GROWTH_UIDS));
    PsRegionContents span;
    return !ps_region_contents(layout, (guint64)horizon, splits, region, &span);
}

char *ps_regions_explain_unreachable(const PsKeyLayout *layout, guint64 known_uid,
                                     const GPtrArray *splits)
{
    guint count = 0;
    guint first = 0;
    for (guint region = 0; region <= splits->len; region++)
        if (ps_region_is_unreachable(layout, known_uid, splits, region) && count++ == 0)
            first = region;
    if (count == 0)
        return NULL;

    GString *out = g_string_new(NULL);
    g_string_printf(out, "no OpenTSDB key reaches %u of the %u regions, first the one %s ", count,
                    splits->len + 1, first > 0 ? "from" : "below");
    ps_key_append(out, splits->pdata[first > 0 ? first - 1 : 0], PS_KEY_BINARY);
    g_string_append(out, ": keys begin with ");
    if (layout->salt_width > 0)
        g_string_append_printf(out, "one of %u salts of %u byte%s, then ", layout->salt_buckets,
                               layout->salt_width, ps_plural(layout->salt_width));
    g_string_append_printf(out, "a %u-byte metric UID", layout->metric_width);
    if (!layout->random_metrics && known_uid > 0)
        g_string_append_printf(out, ", issued in sequence and so far at most %" G_GUINT64_FORMAT,
                               known_uid);
    return g_string_free(out, FALSE);
}
