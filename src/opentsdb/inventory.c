#include "opentsdb/inventory.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define LONGEST_NAME 32767 /* a name is a row key of the UID table */
#define LAST_LATIN_1 0xFF

PsInventory *ps_inventory_new(const char *source)
{
    PsInventory *inventory = g_new0(PsInventory, 1);
    inventory->source = g_strdup(source);
    inventory->metrics = g_array_new(FALSE, FALSE, sizeof(PsMetric));
    inventory->files = g_ptr_array_new_with_free_func(g_free);
    inventory->names = g_string_chunk_new(1 << 18);
    return inventory;
}

void ps_inventory_free(PsInventory *inventory)
{
    if (inventory == NULL)
        return;
    g_free(inventory->source);
    g_ptr_array_unref(inventory->files);
    g_array_unref(inventory->metrics);
    g_string_chunk_free(inventory->names);
    g_free(inventory);
}

gboolean ps_inventory_add(PsInventory *inventory, PsMetric metric, GError **error)
{
    if (inventory->metrics->len >= PS_MAX_METRICS)
        return ps_fail(error, PS_ERROR_LIMIT, "more than %d metrics, which is the limit",
                       PS_MAX_METRICS);
    gsize length = strlen(metric.name);
    if ((inventory->name_bytes += length) > (gsize)PS_MAX_NAMES_MIB << 20)
        return ps_fail(error, PS_ERROR_LIMIT,
                       "the metrics' names take more than %d MiB, which is the limit",
                       PS_MAX_NAMES_MIB);
    metric.name = g_string_chunk_insert_len(inventory->names, metric.name, (gssize)length);
    g_array_append_val(inventory->metrics, metric);
    return TRUE;
}

const char *ps_metric_file(const PsInventory *inventory, const PsMetric *metric)
{
    return inventory->files->len > 0 ? inventory->files->pdata[metric->file] : inventory->source;
}

gboolean ps_metric_blame(const PsInventory *inventory, const PsMetric *metric, GError **error)
{
    return ps_fail_within(error, "%s:%u: ", ps_metric_file(inventory, metric), metric->line);
}

static int compare_uids(gconstpointer a, gconstpointer b)
{
    /* 0 wraps around to the end. */
    guint64 left = ((const PsMetric *)a)->uid - 1;
    guint64 right = ((const PsMetric *)b)->uid - 1;
    return (left > right) - (left < right);
}

void ps_inventory_sort_by_uid(PsInventory *inventory)
{
    for (guint i = 1; i < inventory->metrics->len; i++) {
        if (compare_uids(ps_inventory_at(inventory, i - 1), ps_inventory_at(inventory, i)) > 0) {
            g_array_sort(inventory->metrics, compare_uids);
            return;
        }
    }
}

guint64 ps_inventory_highest_uid(const PsInventory *inventory)
{
    guint64 highest = 0;
    for (guint i = 0; i < inventory->metrics->len; i++)
        highest = MAX(highest, ps_inventory_at(inventory, i)->uid);
    return highest;
}

guint ps_inventory_count_without_uid(const PsInventory *inventory)
{
    guint count = 0;
    for (guint i = 0; i < inventory->metrics->len; i++)
        count += ps_inventory_at(inventory, i)->uid == 0;
    return count;
}

gboolean ps_inventory_check_names(const PsInventory *inventory, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(ps_text_hash_string, g_str_equal);
    for (guint i = 0; i < inventory->metrics->len; i++) {
        const PsMetric *metric = ps_inventory_at(inventory, i);
        if (metric->name[0] == '\0' || g_hash_table_add(names, (gpointer)metric->name))
            continue;
        const PsMetric *earlier = ps_inventory_at(inventory, 0);
        while (!g_str_equal(earlier->name, metric->name))
            earlier++;
        return ps_fail(error, PS_ERROR_INPUT,
                       "%s:%u: metric \"%.200s\" is on line %u too; keep one row with its "
                       "whole load",
                       inventory->source, metric->line, metric->name, earlier->line);
    }
    return TRUE;
}

static gboolean refuse_shared_uid(const PsInventory *inventory, const PsMetric *earlier,
                                  const PsMetric *metric, GError **error)
{
    gboolean elsewhere = ps_metric_file(inventory, earlier) != ps_metric_file(inventory, metric);
    g_set_error(error, PS_ERROR, PS_ERROR_INPUT, "the metric on line %u%s%s has this UID too",
                earlier->line, elsewhere ? " of " : "",
                elsewhere ? ps_metric_file(inventory, earlier) : "");
    return ps_metric_blame(inventory, metric, error);
}

gboolean ps_inventory_check(PsInventory *inventory, GError **error)
{
    if (inventory->metrics->len == 0)
        return ps_fail(error, PS_ERROR_INPUT, "%s: it lists no metric", inventory->source);
    if (!ps_inventory_check_names(inventory, error))
        return FALSE;
    ps_inventory_sort_by_uid(inventory);
    gboolean loaded = FALSE;
    for (guint i = 0; i < inventory->metrics->len; i++) {
        const PsMetric *metric = ps_inventory_at(inventory, i);
        loaded |= metric->load > 0;
        if (i > 0 && metric->uid != 0 && metric->uid == metric[-1].uid)
            return refuse_shared_uid(inventory, metric - 1, metric, error);
    }
    if (!loaded && inventory->has_loads && !inventory->is_listed)
        return ps_fail(error, PS_ERROR_INPUT, "%s: every load is zero", inventory->source);
    inventory->has_loads &= loaded;
    for (guint i = 0; !inventory->has_loads && i < inventory->metrics->len; i++)
        ps_inventory_at(inventory, i)->load = 1;
    return TRUE;
}

gboolean ps_metric_check_storable(const char *name, GError **error)
{
    /* Most names are printable ASCII throughout, which needs no decoding. */
    gsize length = 0;
    while ((guint8)name[length] >= ' ' && (guint8)name[length] < 0x80)
        length++;
    if (!g_utf8_validate(name + length, -1, NULL))
        return ps_fail(error, PS_ERROR_INPUT, "metric \"%.200s\" is not UTF-8 text", name);
    for (const char *at = name + length; *at != '\0'; at = g_utf8_next_char(at), length++) {
        gunichar character = g_utf8_get_char(at);
        if (character > LAST_LATIN_1)
            return ps_fail(error, PS_ERROR_INPUT,
                           "metric \"%.200s\" has U+%04X, which is outside ISO-8859-1: OpenTSDB "
                           "stores it as \"?\", so two names could share a UID; rename it",
                           name, character);
        if (character < ' ')
            return ps_fail(error, PS_ERROR_INPUT, "metric \"%.200s\" has a control character",
                           name);
    }
    if (length > LONGEST_NAME)
        return ps_fail(error, PS_ERROR_INPUT, "metric \"%.40s...\" is longer than %d characters",
                       name, LONGEST_NAME);
    /* An inventory drops the padding of a field, so it would give back another name. */
    if (length > 0 && (g_unichar_isspace(g_utf8_get_char(name)) ||
                       g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(name + strlen(name))))))
        return ps_fail(error, PS_ERROR_INPUT, "metric \"%.200s\" begins or ends with white space",
                       name);
    return TRUE;
}

gboolean ps_metric_check_accepted(const char *name, const char *special_characters, GError **error)
{
    for (const char *at = name; *at != '\0'; at = g_utf8_next_char(at)) {
        if (g_ascii_isalnum(*at) || strchr("-_./", *at) != NULL)
            continue;
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isalpha(character) && !g_utf8_strchr(special_characters, -1, character))
            return ps_fail(error, PS_ERROR_INPUT,
                           "metric \"%.200s\" has \"%.*s\", which OpenTSDB refuses: it takes "
                           "letters, digits, -_./ and its tsd.core.tag.allow_specialchars",
                           name, (int)(g_utf8_next_char(at) - at), at);
    }
    return TRUE;
}

gboolean ps_metric_name_is_total(const char *name)
{
    static const char *const labels[] = {"total", "totals", "sum", "total:", "grand total", NULL};
    return ps_text_find(name, labels) >= 0;
}

GBytes *ps_metric_name_to_stored(const char *name)
{
    gsize size = 0;
    char *stored = g_convert(name, -1, "ISO-8859-1", "UTF-8", NULL, &size, NULL);
    return g_bytes_new_take(stored, size);
}

char *ps_metric_name_from_stored(GBytes *stored)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(stored, &size);
    return g_convert(size > 0 ? bytes : "", (gssize)size, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
}

PsUidText ps_uid_format(guint64 uid, guint width)
{
    PsUidText result;
    g_snprintf(result.text, sizeof result.text, "0x%0*" G_GINT64_MODIFIER "X", 2 * (int)width, uid);
    return result;
}

gboolean ps_uid_parse(const char *text, guint width, guint64 *uid, GError **error)
{
    const char *digits = g_ascii_strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
    gsize length = 0;
    for (*uid = 0; g_ascii_isxdigit(digits[length]); length++)
        *uid = *uid << 4 | g_ascii_xdigit_value(digits[length]);
    if (digits[length] != '\0' || length != 2 * width)
        return ps_fail(error, PS_ERROR_INPUT,
                       "\"%.40s\" is not a UID of the metric width, %u bytes: write %u hex digits "
                       "after 0x, as in %s, so that a spreadsheet keeps the zeros",
                       text, width, 2 * width, ps_uid_format(42, width).text);
    if (*uid == 0)
        return ps_fail(error, PS_ERROR_INPUT,
                       "no metric has UID 0; leave the UID empty where it is not known");
    return TRUE;
}
