#include "input/point-counts.h"

#include <string.h>

#include "input/tsdb-line.h"
#include "base/error.h"
#include "base/text.h"

#define BUFFER_BYTES (1 << 20)
#define MOST_LOG_LINES 10000 /* before the first UID of `tsdb uid grep` */

typedef struct {
    PsTally *tally;
    const char *name;
    guint64 line;
    gboolean has_points;
    gboolean has_uids;
    guint64 strays; /* lines of neither kind: log lines, if this is the output of `uid grep` */
    guint64 first_stray;
    char stray_text[61];
    gboolean stray_is_text;
} Reading;

PsTally *ps_tally_new(guint metric_width)
{
    PsTally *tally = g_new0(PsTally, 1);
    tally->inventory = ps_inventory_new("the input");
    tally->metric_width = metric_width;
    tally->places = g_hash_table_new(ps_text_hash_string, g_str_equal);
    return tally;
}

void ps_tally_free(PsTally *tally)
{
    g_hash_table_unref(tally->places);
    ps_inventory_free(tally->inventory);
    g_free(tally);
}

static PsMetric *find_or_add(const Reading *reading, const char *name, GError **error)
{
    PsTally *tally = reading->tally;
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(tally->places, name));
    if (place != 0)
        return ps_inventory_at(tally->inventory, place - 1);
    if (!ps_metric_check_storable(name, error) ||
        !ps_inventory_add(tally->inventory, (PsMetric){name, .line = reading->line}, error))
        return NULL;
    place = tally->inventory->metrics->len;
    PsMetric *metric = ps_inventory_at(tally->inventory, place - 1);
    g_hash_table_insert(tally->places, (gpointer)metric->name, GUINT_TO_POINTER(place));
    return metric;
}

static gboolean take_uid(Reading *reading, const PsTsdbLine *line, GError **error)
{
    PsTally *tally = reading->tally;
    if (tally->metric_width == 0)
        tally->metric_width = line->uid_width;
    if (line->uid_width != tally->metric_width)
        return ps_fail(error, PS_ERROR_INPUT, "this UID has %u bytes, but the metric width is %u",
                       line->uid_width, tally->metric_width);
    PsMetric *metric = find_or_add(reading, line->metric, error);
    if (metric == NULL)
        return FALSE;
    if (metric->uid != 0 && metric->uid != line->uid)
        return ps_fail(error, PS_ERROR_INPUT, "metric \"%.200s\" already has the UID %s",
                       metric->name, ps_uid_format(metric->uid, tally->metric_width).text);
    metric->uid = line->uid;
    metric->line = reading->line;
    return TRUE;
}

static gboolean refuse_stray(Reading *reading, GError **error)
{
    reading->line = reading->first_stray;
    if (!reading->stray_is_text)
        return ps_fail(error, PS_ERROR_INPUT,
                       "this is not UTF-8 text; save the file as plain text in UTF-8");
    return ps_fail(error, PS_ERROR_INPUT,
                   "\"%s\" is neither \"[put] METRIC TIME VALUE TAG=VALUE...\" nor a line of `tsdb "
                   "uid grep`",
                   reading->stray_text);
}

static gboolean take_line(Reading *reading, char *text, gsize length, GError **error)
{
    PsTsdbLine line = ps_tsdb_line_parse(text, length);
    PsMetric *metric = NULL;
    switch (line.kind) {
    case PS_LINE_POINT:
        if ((metric = find_or_add(reading, line.metric, error)) == NULL)
            return FALSE;
        metric->load += metric->load < PS_LOAD_LIMIT - 1;
        reading->has_points = reading->tally->inventory->has_loads = TRUE;
        return TRUE;
    case PS_LINE_METRIC_UID:
        reading->has_uids = TRUE;
        return take_uid(reading, &line, error);
    case PS_LINE_OTHER_UID:
        reading->has_uids = TRUE;
        return TRUE;
    case PS_LINE_BROKEN_UID:
        return ps_fail(error, PS_ERROR_INPUT,
                       "expected \"metrics NAME: [0, 0, 42]\", with 1 to 8 signed bytes");
    case PS_LINE_STRAY:
        /* Among points it is a damaged one, and no log line. */
        if (reading->has_points && reading->has_uids)
            reading->strays = 0;
        if (reading->strays++ == 0) {
            reading->first_stray = reading->line;
            g_strlcpy(reading->stray_text, text, sizeof reading->stray_text);
            reading->stray_is_text = g_utf8_validate(text, -1, NULL);
        }
        return (!reading->has_points && (reading->has_uids || reading->strays <= MOST_LOG_LINES)) ||
               refuse_stray(reading, error);
    default:
        return TRUE;
    }
}

/* Leaves a CR in the last byte, since its LF may be in the next block. */
static void unify_line_ends(char *text, gsize size)
{
    for (char *at = text; (at = memchr(at, '\r', text + size - at)) && at + 1 < text + size;)
        *at = at[1] == '\n' ? ' ' : '\n';
}

static gboolean read_lines(Reading *reading, PsInput *input, GError **error)
{
    PsTally *tally = reading->tally;
    g_autofree char *buffer = g_malloc(BUFFER_BYTES + 1);
    gsize size = 0;
    for (gssize count = 1; count > 0;) {
        if (size == BUFFER_BYTES)
            return ps_fail(error, PS_ERROR_LIMIT,
                           "%s:%" G_GUINT64_FORMAT ": the line is longer than 1 MiB, which is the "
                           "limit",
                           reading->name, reading->line + 1);
        if ((count = ps_input_read(input, buffer + size, BUFFER_BYTES - size, error)) < 0)
            return FALSE;
        size += count;
        if (count == 0)
            buffer[size++] = '\n';
        unify_line_ends(buffer, size);

        char *start = buffer;
        for (char *end; (end = memchr(start, '\n', buffer + size - start)); start = end + 1) {
            *end = '\0';
            reading->line++;
            if (!take_line(reading, start, end - start, error))
                return ps_fail_within(error, "%s:%" G_GUINT64_FORMAT ": ", reading->name,
                                      reading->line);
        }
        size -= start - buffer;
        memmove(buffer, start, size);
        tally->bytes_read += count;
        if (tally->report != NULL)
            tally->report(tally->bytes_read, tally->report_data);
    }
    return TRUE;
}

gboolean ps_tally_read(PsTally *tally, PsInput *input, GError **error)
{
    Reading reading = {tally, ps_input_name(input)};
    if (!read_lines(&reading, input, error))
        return FALSE;
    /* The file that a later complaint about UIDs, or about no metric at all, should name. */
    if (reading.has_uids || tally->inventory->metrics->len == 0) {
        g_free(tally->inventory->source);
        tally->inventory->source = g_strdup(reading.name);
    }
    return reading.has_uids || reading.strays == 0 || refuse_stray(&reading, error) ||
           ps_fail_within(error, "%s:%" G_GUINT64_FORMAT ": ", reading.name, reading.line);
}

PsInventory *ps_tally_finish(PsTally *tally, GError **error)
{
    PsInventory *inventory = tally->inventory;
    for (guint i = 0; !inventory->has_loads && i < inventory->metrics->len; i++)
        ps_inventory_at(inventory, i)->load = 1;
    g_hash_table_remove_all(tally->places);
    return ps_inventory_check(inventory, error) ? g_steal_pointer(&tally->inventory) : NULL;
}
