/* A metric's rows lie oldest first, so the scan jumps over most of them. The window ends at the
 * table's newest hour, which is known only at the end. So series are kept by the hour in which each
 * was last seen, and added up afterwards. */
#include "ops/survey.h"

#include "base/error.h"
#include "base/text.h"

#define SMALLEST_BATCH 128
#define LARGEST_BATCH 4096

typedef struct {
    PsRowPrefix last_seen;
    guint series;
} Count;

typedef struct {
    const PsSession *session;
    const char *table;
    const PsLayout *layout;
    PsSurveyScope scope;
    PsSurvey *survey;

    PsRowPrefix current; /* the bucket and metric that `series` is about */
    gboolean probed;     /* its newest row is known */
    GHashTable *series;  /* tags to the hour of their last row */
    GArray *counts;      /* Count */
} Walk;

static guint hash_bytes(gconstpointer bytes)
{
    gsize size = 0;
    gconstpointer data = g_bytes_get_data((GBytes *)bytes, &size);
    return ps_text_hash(data, size);
}

static guint32 window_start(const Walk *walk)
{
    guint64 span = (guint64)(walk->scope.hours - 1) * PS_HOUR_SECONDS;
    return walk->survey->latest_hour > span ? walk->survey->latest_hour - span : 0;
}

/* A row from a clock that is far ahead must not move the window. */
static guint32 horizon(const Walk *walk)
{
    return walk->scope.now + PS_HOUR_SECONDS;
}

static void close_metric(Walk *walk)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    gpointer hour = NULL;
    for (g_hash_table_iter_init(&each, walk->series); g_hash_table_iter_next(&each, NULL, &hour);) {
        Count count = {{walk->current.bucket, walk->current.uid, GPOINTER_TO_UINT(hour)}};
        if (count.last_seen.hour < window_start(walk))
            continue;
        if (!g_hash_table_contains(places, hour)) {
            g_hash_table_insert(places, hour, GUINT_TO_POINTER(walk->counts->len));
            g_array_append_val(walk->counts, count);
        }
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, hour));
        g_array_index(walk->counts, Count, place).series++;
    }
    g_hash_table_remove_all(walk->series);
    walk->probed = FALSE;
}

/* FALSE for a row that contradicts the layout. */
static gboolean take_row(Walk *walk, GBytes *key, PsRowPrefix *prefix)
{
    PsSurvey *survey = walk->survey;
    if (!ps_layout_parse_row(walk->layout, key, prefix)) {
        if (survey->misfits++ == 0)
            survey->first_misfit = g_bytes_ref(key);
        return FALSE;
    }
    if (prefix->bucket != walk->current.bucket || prefix->uid != walk->current.uid)
        close_metric(walk);
    walk->current = *prefix;
    /* Metric 0 holds the global annotations. */
    if (prefix->uid == 0 || prefix->hour > horizon(walk))
        return TRUE;
    survey->latest_hour = MAX(survey->latest_hour, prefix->hour);
    gsize size = 0;
    const guint8 *bytes = g_bytes_get_data(key, &size);
    gsize tags = walk->layout->salt_width + walk->layout->metric_width + PS_HOUR_BYTES;
    if (prefix->hour >= window_start(walk))
        g_hash_table_insert(walk->series, g_bytes_new(bytes + tags, size - tags),
                            GUINT_TO_POINTER(prefix->hour));
    return TRUE;
}

static GBytes *key_at(const Walk *walk, guint32 hour)
{
    guint8 bytes[PS_MAX_PREFIX_BYTES];
    PsRowPrefix prefix = {walk->current.bucket, walk->current.uid, hour};
    return g_bytes_new(bytes, ps_layout_put_prefix(walk->layout, prefix, bytes));
}

/* Without this, years of a metric's rows would each seem the newest as they came. */
static gboolean probe_newest_row(Walk *walk, GError **error)
{
    if (walk->probed || walk->survey->latest_hour >= walk->scope.now)
        return TRUE;
    walk->probed = TRUE;
    g_autoptr(GBytes) top = key_at(walk, horizon(walk) + 1);
    g_autoptr(GBytes) bottom = key_at(walk, 0);
    PsScan scan = {{walk->table}, top, bottom, 1, .reversed = TRUE, .keys_only = TRUE};
    g_autoptr(GPtrArray) rows = ps_session_scan(walk->session, &scan, error);
    PsRowPrefix newest;
    if (rows != NULL && rows->len > 0 && walk->current.uid != 0 &&
        ps_layout_parse_row(walk->layout, ((const PsRow *)rows->pdata[0])->key, &newest))
        walk->survey->latest_hour = MAX(walk->survey->latest_hour, newest.hour);
    return rows != NULL;
}

/* Past the rows that share the salt and metric bytes of `key`. */
static GBytes *skip_prefix(const Walk *walk, GBytes *key)
{
    gsize size = MIN(g_bytes_get_size(key), walk->layout->salt_width + walk->layout->metric_width);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), g_bytes_get_data(key, NULL), size);
    g_byte_array_append(bytes, (const guint8 *)"\xFF\xFF\xFF\xFF", PS_HOUR_BYTES);
    return g_byte_array_free_to_bytes(bytes);
}

/* Takes a batch, and gives in `jump` a key worth skipping to, if there is one. */
static gboolean take_batch(Walk *walk, const GPtrArray *rows, GBytes **jump, GError **error)
{
    gboolean any_fits = FALSE;
    gboolean last_fits = FALSE;
    PsRowPrefix prefix = {0};
    for (guint i = 0; i < rows->len; i++) {
        last_fits = take_row(walk, ((const PsRow *)rows->pdata[i])->key, &prefix);
        any_fits |= last_fits;
    }
    walk->survey->rows_read += rows->len;
    if (rows->len > 0 && (!any_fits || (last_fits && prefix.hour > horizon(walk))))
        *jump = skip_prefix(walk, ((const PsRow *)rows->pdata[rows->len - 1])->key);
    else if (last_fits && !probe_newest_row(walk, error))
        return FALSE;
    else if (last_fits)
        *jump = key_at(walk, window_start(walk));
    return TRUE;
}

static gboolean walk_rows(Walk *walk, GError **error)
{
    PsSurvey *survey = walk->survey;
    g_autoptr(GBytes) start = NULL;
    for (guint batch = SMALLEST_BATCH; survey->rows_read <= walk->scope.max_rows;) {
        ps_session_report(walk->session, "%s: %" G_GUINT64_FORMAT " row keys read", walk->table,
                          survey->rows_read);
        guint limit = MIN(batch, walk->scope.max_rows - survey->rows_read + 1);
        PsScan scan = {{walk->table}, start, .limit = limit, .keys_only = TRUE};
        g_autoptr(GPtrArray) rows = ps_session_scan(walk->session, &scan, error);
        g_autoptr(GBytes) jump = NULL;
        if (rows == NULL || !take_batch(walk, rows, &jump, error))
            return FALSE;
        survey->complete = rows->len < limit;
        if (survey->complete)
            break;
        g_bytes_unref(start);
        start = ps_key_successor(((const PsRow *)rows->pdata[limit - 1])->key);
        batch = MIN(batch * 2, LARGEST_BATCH);
        if (jump != NULL && ps_key_compare(jump, start) > 0) {
            g_bytes_unref(start);
            start = g_steal_pointer(&jump);
            batch = SMALLEST_BATCH;
        }
    }
    close_metric(walk);
    return TRUE;
}

static gboolean add_up(const Walk *walk, PsInventory *series, GError **error)
{
    for (guint i = 0; i < walk->counts->len; i++) {
        const Count *count = &g_array_index(walk->counts, Count, i);
        PsMetric metric = {"", count->series, count->last_seen.uid, 0, count->last_seen.bucket};
        guint length = series->metrics->len;
        PsMetric *last = length > 0 ? ps_inventory_at(series, length - 1) : NULL;
        if (count->last_seen.hour < window_start(walk))
            continue;
        if (last != NULL && last->uid == metric.uid && last->bucket == metric.bucket)
            last->load += metric.load;
        else if (!ps_inventory_add(series, metric, error))
            return FALSE;
    }
    return TRUE;
}

gboolean ps_survey_table(const PsSession *session, const char *table, const PsLayout *layout,
                         PsSurveyScope scope, PsSurvey *survey, GError **error)
{
    g_autoptr(GHashTable) series =
        g_hash_table_new_full(hash_bytes, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(Count));
    Walk walk = {session, table, layout, scope, survey, .series = series, .counts = counts};
    *survey = (PsSurvey){ps_inventory_new(table)};
    survey->series->has_loads = TRUE;
    survey->series->by_bucket = layout->salt_width > 0;
    return walk_rows(&walk, error) && add_up(&walk, survey->series, error);
}
