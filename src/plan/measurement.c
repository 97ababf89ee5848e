#include "plan/measurement.h"

#include "opentsdb/region-contents.h"

const char *const ps_key_kind_names[] = {"opentsdb", "plain", NULL};

void ps_measurement_free(PsMeasurement *measurement)
{
    if (measurement == NULL)
        return;
    ps_key_load_free(measurement->load);
    g_clear_pointer(&measurement->servers, g_ptr_array_unref);
    g_clear_pointer(&measurement->mangled, g_ptr_array_unref);
    ps_survey_clear(&measurement->survey);
    ps_inventory_free(measurement->registered);
    g_free(measurement);
}

gboolean ps_measurement_is_unreachable(const PsMeasurement *measurement, const GPtrArray *splits,
                                       guint region)
{
    return measurement->keys == PS_KEYS_OPENTSDB &&
           ps_region_is_unreachable(&measurement->layout, measurement->known_uid, splits, region);
}
