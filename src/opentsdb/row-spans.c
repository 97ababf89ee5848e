#include "opentsdb/row-spans.h"

#include <string.h>

#define DAY_SECONDS (24 * PS_HOUR_SECONDS)
#define MONTH_SECONDS (31 * DAY_SECONDS)
#define YEAR_SECONDS (366 * DAY_SECONDS)

static guint32 common_step(guint32 a, guint32 b)
{
    return b == 0 ? a : common_step(b, a % b);
}

guint32 ps_row_span(const GArray *times, PsRowKind kind)
{
    guint32 step = 0;
    gboolean vary = FALSE;
    gboolean all_months = TRUE;
    gboolean all_years = TRUE;
    for (guint i = 0; i < times->len; i++) {
        guint32 time = g_array_index(times, guint32, i);
        g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
        step = common_step(step, time);
        vary |= time != g_array_index(times, guint32, 0);
        all_months &= g_date_time_get_day_of_month(date) == 1;
        all_years &= g_date_time_get_day_of_year(date) == 1;
    }
    /* A few hours can share a step by chance, so only a rollup table is believed on less than
     * several midnights. */
    gboolean all_days = step % DAY_SECONDS == 0;
    if (step == 0 || kind == PS_ROWS_HOURLY || (kind == PS_ROWS_UNKNOWN && !(all_days && vary)))
        return PS_HOUR_SECONDS;
    if (all_days && all_months)
        return all_years ? YEAR_SECONDS : MONTH_SECONDS;
    return vary && step <= MONTH_SECONDS ? step : common_step(step, DAY_SECONDS);
}

static guint64 first_hour_from(guint64 time)
{
    return (time + PS_HOUR_SECONDS - 1) / PS_HOUR_SECONDS * PS_HOUR_SECONDS;
}

/* How many of the last bytes of `hour` can be left open, with no hour outside the period matching.
 */
static guint count_open_bytes(guint64 hour, PsPeriod period)
{
    for (guint open = PS_HOUR_BYTES - 1; open > 1; open--) {
        guint64 low_bits = (G_GUINT64_CONSTANT(1) << (8 * open)) - 1;
        guint64 last_hour = (hour | low_bits) / PS_HOUR_SECONDS * PS_HOUR_SECONDS;
        if (first_hour_from(hour & ~low_bits) >= period.from && last_hour <= period.to)
            return open;
    }
    return 0;
}

GPtrArray *ps_period_patterns(const PsKeyLayout *layout, PsPeriod period)
{
    GPtrArray *patterns = ps_keys_new();
    for (guint64 hour = first_hour_from(period.from); hour <= period.to;) {
        guint open = count_open_bytes(hour, period);
        guint8 bytes[PS_MAX_PREFIX_BYTES];
        gsize size = ps_key_layout_put_prefix(layout, (PsRowPrefix){.hour = hour}, bytes);
        g_ptr_array_add(patterns, g_bytes_new(bytes, size - open));
        hour = first_hour_from(((hour >> (8 * open)) + 1) << (8 * open));
    }
    return patterns;
}

GBytes *ps_period_mask(const PsKeyLayout *layout)
{
    guint8 bytes[PS_MAX_PREFIX_BYTES] = {0};
    memset(bytes, 1, layout->salt_width + layout->metric_width);
    return g_bytes_new(bytes, layout->salt_width + layout->metric_width + PS_HOUR_BYTES);
}
