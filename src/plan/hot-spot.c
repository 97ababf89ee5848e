#include "plan/hot-spot.h"

#include "balance/evenness.h"
#include "plan/review.h"

static void explain_hot_metric(const PsMeasurement *measurement, guint regions, GPtrArray *findings)
{
    /* What a hot metric allows depends on the number of regions, and not on their boundaries. */
    g_autoptr(GPtrArray) splits = ps_keys_new();
    g_autoptr(GBytes) any_key = g_bytes_new_static("", 1);
    while (splits->len + 1 < regions)
        g_ptr_array_add(splits, g_bytes_ref(any_key));
    g_autoptr(PsForecast) forecast =
        ps_forecast_new(&measurement->layout, measurement->survey.series, splits, 0, TRUE);
    PsTableResult table = {
        .layout = measurement->layout, .forecast = forecast, .findings = findings};
    guint known = findings->len;
    ps_review_hot_metric(&table);
    if (findings->len == known ||
        forecast->curing_buckets <= ps_key_layout_buckets(&measurement->layout))
        return;
    PsFinding *finding = findings->pdata[known];
    g_autofree char *cure = finding->message;
    finding->message = g_strconcat(cure,
                                   ", but only in a new table: OpenTSDB cannot read the rows that "
                                   "it wrote under another salt, so they must be imported again",
                                   NULL);
}

void ps_explain_hot_spot(const PsMeasurement *measurement, guint regions, GPtrArray *findings)
{
    const PsKeyLoad *load = measurement->load;
    if (load == NULL || measurement->is_exempt)
        return;
    double share = (double)load->largest / (double)ps_key_load_total(load);
    if (measurement->keys == PS_KEYS_OPENTSDB)
        explain_hot_metric(measurement, regions, findings);
    else if (load->rises &&
             share * regions > PS_UNEVEN_FACTOR * (1 + ps_key_load_noise(load, regions)))
        ps_findings_add(findings, PS_FINDING_KEYS_RISING,
                        "%.1f%% of the new rows come in the order of their keys, so under any cuts "
                        "one region takes them; a hash or a salt in front of the key would spread "
                        "them, in a new table",
                        100 * share);
}
