#include "input/inventory-file.h"

#include <string.h>

#include "input/csv-header.h"
#include "input/load-column.h"
#include "base/error.h"
#include "base/text.h"

#define MAX_FILE_MIB 256

static gboolean is_total_label(const char *name)
{
    static const char *const labels[] = {"total", "totals", "sum", "total:", "grand total", NULL};
    return ps_text_find(name, labels) >= 0;
}

/* An apostrophe says that "total" is the name of a real metric. */
static gboolean is_marked_as_metric(const char *field)
{
    return field[0] == '\'' && is_total_label(field + 1);
}

static gboolean check_shape(const PsHeader *header, const PsCsv *csv, GError **error)
{
    const char *name = ps_csv_field(csv, header->columns[PS_COLUMN_METRIC]);
    if (header->line == 0 && (csv->fields->len > 1 || strpbrk(name, ";\t| ") != NULL))
        return ps_fail(error, PS_ERROR_INPUT,
                       "this is more than a metric's name, and no header says what; start the "
                       "file with the line metric,load or metric,load,uid");
    if (csv->fields->len > header->width)
        return ps_fail(error, PS_ERROR_INPUT,
                       "this row has %u fields, but the header on line %u has %u; a field that "
                       "holds the separator needs quotes",
                       csv->fields->len, header->line, header->width);
    int load = header->columns[PS_COLUMN_LOAD];
    if (header->separator == ',' && csv->separators > header->separators && load >= 0 &&
        load + 1 != header->columns[PS_COLUMN_UID] && g_ascii_isdigit(*ps_csv_field(csv, load + 1)))
        return ps_fail(error, PS_ERROR_INPUT,
                       "this row has more commas than the header on line %u; a load that holds a "
                       "comma needs quotes",
                       header->line);
    gboolean is_bare = *ps_csv_field(csv, load) == '\0' &&
                       *ps_csv_field(csv, header->columns[PS_COLUMN_UID]) == '\0';
    name = ps_csv_unguard(name);
    if (is_bare && *name != '\0' && name[strspn(name, "-=_.*`")] == '\0')
        return ps_fail(error, PS_ERROR_INPUT, "\"%.40s\" is a ruler, and no metric; remove it",
                       name);
    return TRUE;
}

/* A column that the header does not explain may still show what it holds. */
static gboolean check_ignored_fields(const PsHeader *header, const PsCsv *csv, guint width,
                                     GError **error)
{
    const int *columns = header->columns;
    for (int column = 0; column < (int)csv->fields->len; column++) {
        if (column == columns[PS_COLUMN_METRIC] || column == columns[PS_COLUMN_LOAD] ||
            column == columns[PS_COLUMN_UID])
            continue;
        const char *text = ps_csv_field(csv, column);
        guint64 uid = 0;
        gboolean like_uid =
            columns[PS_COLUMN_UID] < 0 && *text == '0' && ps_uid_parse(text, width, &uid, NULL);
        if (like_uid || (columns[PS_COLUMN_LOAD] < 0 && ps_load_is_number(text)))
            return ps_fail(
                error, PS_ERROR_INPUT,
                "%.40s in column %d looks like a %s; call the column \"%s\", or remove it", text,
                column + 1, like_uid ? "UID" : "load", like_uid ? "uid" : "load");
    }
    return TRUE;
}

static gboolean add_row(const PsHeader *header, const PsCsv *csv, guint width,
                        PsInventory *inventory, GError **error)
{
    const char *uid = ps_csv_field(csv, header->columns[PS_COLUMN_UID]);
    const char *name = ps_csv_field(csv, header->columns[PS_COLUMN_METRIC]);
    PsMetric metric = {is_marked_as_metric(name) ? name + 1 : ps_csv_unguard(name), 1,
                       .line = csv->line};
    /* A leading apostrophe is how a spreadsheet is told to keep the zeros. */
    return check_shape(header, csv, error) && check_ignored_fields(header, csv, width, error) &&
           ps_metric_check_storable(metric.name, error) &&
           (*uid == '\0' || ps_uid_parse(uid + (*uid == '\''), width, &metric.uid, error)) &&
           ps_inventory_add(inventory, metric, error);
}

static gboolean read_rows(char *text, const PsHeader *header, guint width, PsInventory *inventory,
                          GPtrArray *loads, GHashTable *marked_lines, GError **error)
{
    g_auto(PsCsv) csv = ps_csv_start(text + header->end, header->separator);
    for (gsize at = 0; at < header->end; at++)
        csv.next_line += text[at] == '\n';
    while (ps_csv_has_more(&csv)) {
        if (!ps_csv_next(&csv, error))
            return ps_fail_within(error, "%s:%u: ", inventory->source, csv.line);
        if (csv.fields->len == 0 || csv.is_comment || ps_header_is_repeated(header, &csv))
            continue;
        if (!add_row(header, &csv, width, inventory, error))
            return ps_fail_within(error, "%s:%u: ", inventory->source, csv.line);
        if (is_marked_as_metric(ps_csv_field(&csv, header->columns[PS_COLUMN_METRIC])))
            g_hash_table_add(marked_lines, GUINT_TO_POINTER(csv.line));
        const char *load = ps_csv_field(&csv, header->columns[PS_COLUMN_LOAD]);
        g_ptr_array_add(loads, (gpointer)load);
        inventory->has_loads |= *load != '\0';
    }
    return TRUE;
}

static gboolean is_called_total(const PsMetric *metric, GHashTable *marked_lines)
{
    return metric->uid == 0 && (metric->name[0] == '\0' || is_total_label(metric->name)) &&
           !g_hash_table_contains(marked_lines, GUINT_TO_POINTER(metric->line));
}

/* A spreadsheet's total would otherwise be a metric that takes half of all writes. It is the last
 * row, or wherever a sort took it. */
static gboolean drop_total(PsInventory *inventory, GHashTable *marked_lines, GError **error)
{
    guint count = inventory->metrics->len;
    guint heaviest = 0;
    guint64 sum = 0;
    for (guint i = 0; i < count; i++) {
        guint64 load = ps_inventory_at(inventory, i)->load;
        heaviest = load >= ps_inventory_at(inventory, heaviest)->load ? i : heaviest;
        sum += load;
    }
    guint64 total = ps_inventory_at(inventory, heaviest)->load;
    guint64 others = sum - total;
    const PsMetric *last = ps_inventory_at(inventory, count - 1);
    /* Each load may be rounded on its own. */
    if (inventory->has_loads &&
        is_called_total(ps_inventory_at(inventory, heaviest), marked_lines) &&
        MAX(others, total) - MIN(others, total) <= others / 100)
        g_array_remove_index(inventory->metrics, heaviest);
    else if (is_called_total(last, marked_lines) && g_ascii_isupper(last->name[0]))
        return ps_fail(error, PS_ERROR_INPUT,
                       "%s:%u: \"%s\" looks like a total, but is not the sum of the loads; remove "
                       "it, or write '%s if it is a metric",
                       inventory->source, last->line, last->name, last->name);
    return TRUE;
}

static gboolean check_named(const PsInventory *inventory, GError **error)
{
    for (guint i = 0; i < inventory->metrics->len; i++) {
        const PsMetric *metric = ps_inventory_at(inventory, i);
        if (metric->name[0] == '\0' && metric->uid == 0)
            return ps_fail(error, PS_ERROR_INPUT, "%s:%u: this row names no metric",
                           inventory->source, metric->line);
    }
    return TRUE;
}

PsInventory *ps_inventory_file_read(PsInput *input, guint metric_width, GError **error)
{
    g_autoptr(GString) text = ps_input_read_text(input, MAX_FILE_MIB, error);
    g_autoptr(PsInventory) inventory = ps_inventory_new(ps_input_name(input));
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    g_autoptr(GHashTable) marked_lines = g_hash_table_new(NULL, NULL);
    PsHeader header;
    if (text == NULL || !ps_header_find(text->str, inventory->source, &header, error) ||
        !read_rows(text->str, &header, metric_width, inventory, loads, marked_lines, error) ||
        (inventory->has_loads && !ps_loads_parse(loads, header.separator, inventory, error)))
        return NULL;
    g_string_free(g_steal_pointer(&text), TRUE);
    if ((inventory->metrics->len > 1 && !drop_total(inventory, marked_lines, error)) ||
        !check_named(inventory, error) || !ps_inventory_check(inventory, error))
        return NULL;
    return g_steal_pointer(&inventory);
}

GString *ps_inventory_file_format(const PsInventory *inventory, guint metric_width)
{
    GString *out = g_string_new("metric,load,uid\n");
    for (guint i = 0; i < inventory->metrics->len; i++) {
        const PsMetric *metric = ps_inventory_at(inventory, i);
        if (is_total_label(metric->name))
            g_string_append_printf(out, "'%s", metric->name);
        else
            ps_csv_append_text(out, metric->name);
        g_string_append_c(out, ',');
        if (inventory->has_loads)
            g_string_append_printf(out, "%" G_GUINT64_FORMAT, metric->load);
        g_string_append_c(out, ',');
        if (metric->uid != 0)
            g_string_append(out, ps_uid_format(metric->uid, metric_width).text);
        g_string_append_c(out, '\n');
    }
    return out;
}
