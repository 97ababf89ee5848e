#include "examples.h"

GRand *draws_new(void)
{
    return g_rand_new_with_seed(20100101);
}

guint64 draw_up_to(GRand *draws, guint64 most)
{
    guint64 bits = g_rand_int(draws);
    bits = bits << 32 | g_rand_int(draws);
    return most == G_MAXUINT64 ? bits : bits % (most + 1);
}

PsKeyLayout salted(guint width, guint buckets)
{
    PsKeyLayout layout = PS_DEFAULT_KEY_LAYOUT;
    layout.salt_width = width;
    layout.salt_buckets = buckets;
    return layout;
}

GBytes *key_from_hex(const char *hex)
{
    GByteArray *bytes = g_byte_array_new();
    for (; *hex != '\0'; hex += 2) {
        guint8 byte = g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1]);
        g_byte_array_append(bytes, &byte, 1);
    }
    return g_byte_array_free_to_bytes(bytes);
}

GPtrArray *keys_from_hex(const char *hex)
{
    GPtrArray *keys = ps_keys_new();
    g_auto(GStrv) words = g_strsplit(hex, " ", -1);
    for (char **word = words; *word != NULL; word++)
        g_ptr_array_add(keys, key_from_hex(*word));
    return keys;
}

char *keys_to_hex(const GPtrArray *keys)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < keys->len; i++)
        ps_key_append_hex(g_string_append(out, i > 0 ? " " : ""), keys->pdata[i]);
    return g_string_free(out, FALSE);
}

/* Java takes the distance of a shift modulo the size of the type. */
static void append_java_number(GByteArray *out, guint64 number, guint width, guint type_bits)
{
    while (width-- > 0) {
        guint8 byte = number >> (8 * width % type_bits);
        g_byte_array_append(out, &byte, 1);
    }
}

GBytes *series_prefix(const PsKeyLayout *layout, guint bucket, guint64 uid)
{
    GByteArray *bytes = g_byte_array_new();
    append_java_number(bytes, bucket, layout->salt_width, 32);
    append_java_number(bytes, uid, uid != 0 ? layout->metric_width : 0, 64);
    return g_byte_array_free_to_bytes(bytes);
}

GBytes *series_row(const PsKeyLayout *layout, guint bucket, guint64 uid)
{
    GByteArray *bytes = g_bytes_unref_to_array(series_prefix(layout, bucket, uid));
    append_java_number(bytes, AN_HOUR, 4, 32);
    append_java_number(bytes, 1, layout->tagk_width, 64);
    append_java_number(bytes, 1, layout->tagv_width, 64);
    return g_byte_array_free_to_bytes(bytes);
}

guint region_holding(const GPtrArray *splits, GBytes *row)
{
    guint region = 0;
    while (region < splits->len && g_bytes_compare(splits->pdata[region], row) <= 0)
        region++;
    return region;
}

PsInventory *inventory_of(const guint64 *loads, guint count, gboolean with_uids)
{
    PsInventory *inventory = ps_inventory_new("metrics.csv");
    inventory->has_loads = TRUE;
    for (guint i = 1; i <= count; i++) {
        g_autofree char *name = g_strdup_printf("m%u", i);
        ps_inventory_add(inventory, (PsMetric){name, loads[i - 1], with_uids ? i : 0, i}, NULL);
    }
    return inventory;
}

guint64 *count_loads(const PsKeyLayout *layout, const PsInventory *inventory,
                     const GPtrArray *splits)
{
    guint64 *loads = g_new0(guint64, splits->len + 1);
    for (guint bucket = 0; bucket < (layout->salt_width > 0 ? layout->salt_buckets : 1); bucket++) {
        for (guint i = 0; i < inventory->metrics->len; i++) {
            const PsMetric *metric = ps_inventory_at(inventory, i);
            g_autoptr(GBytes) row = series_row(layout, bucket, metric->uid);
            loads[region_holding(splits, row)] += metric->load;
        }
    }
    return loads;
}

guint64 largest_of(const guint64 *numbers, guint count)
{
    guint64 largest = 0;
    for (guint i = 0; i < count; i++)
        largest = MAX(largest, numbers[i]);
    return largest;
}

char *findings_to_text(const GPtrArray *findings)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const PsFinding *finding = findings->pdata[i];
        g_string_append_printf(out, "%s%s %s: %s", i > 0 ? "\n" : "",
                               ps_severity_name(finding->severity),
                               ps_finding_code_name(finding->code), finding->message);
    }
    return g_string_free(out, FALSE);
}

void assert_rising(const GPtrArray *keys)
{
    for (guint i = 0; i < keys->len; i++) {
        g_assert_cmpuint(g_bytes_get_size(keys->pdata[i]), >, 0);
        if (i > 0)
            g_assert_cmpint(g_bytes_compare(keys->pdata[i - 1], keys->pdata[i]), <, 0);
    }
}
