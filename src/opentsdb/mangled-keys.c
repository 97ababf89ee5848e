#include "opentsdb/mangled-keys.h"

#define YEAR_2010 1262304000 /* OpenTSDB is no older */

GBytes *ps_key_unmangle(const PsKeyLayout *layout, GBytes *key)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(key, &size);
    g_autoptr(GByteArray) meant = g_byte_array_new();
    for (gsize at = 0; at < size; at++) {
        gsize x = at + (bytes[at] == '\\');
        guint8 byte = bytes[at];
        if (x + 2 < size && bytes[x] == 'x' && g_ascii_isxdigit(bytes[x + 1]) &&
            g_ascii_isxdigit(bytes[x + 2]) &&
            (x > at || g_ascii_islower(bytes[x + 1]) || g_ascii_islower(bytes[x + 2]))) {
            byte = g_ascii_xdigit_value(bytes[x + 1]) * 16 + g_ascii_xdigit_value(bytes[x + 2]);
            at = x + 2;
        }
        g_byte_array_append(meant, &byte, 1);
    }
    /* A real UID can spell "xa6" too, as can a row at which HBase split a region. */
    gsize prefix_size = layout->salt_width + layout->metric_width;
    gboolean could_be_uid = size == prefix_size && layout->random_metrics;
    PsRowPrefix row;
    if (meant->len == size || meant->len > prefix_size || could_be_uid ||
        ps_key_layout_parse_row(layout, key, &row))
        return NULL;
    return g_bytes_new(meant->data, meant->len);
}

gboolean ps_key_could_be_split_point(const PsKeyLayout *layout, GBytes *key, guint32 now)
{
    gsize size = 0;
    const guint8 *bytes = g_bytes_get_data(key, &size);
    gsize time_at = layout->salt_width + layout->metric_width;
    if (size <= time_at)
        return FALSE;
    guint known = MIN(size - time_at, PS_HOUR_BYTES);
    guint64 time = ps_bytes_get_number(bytes + time_at, known);
    guint shift = 8 * (PS_HOUR_BYTES - known);
    return time >= (guint64)YEAR_2010 >> shift && time <= ((guint64)now + PS_HOUR_SECONDS) >> shift;
}
