#include "ops/verify.h"

#include "ops/namespaces.h"
#include "ops/pins.h"

gboolean ps_verify(const PsCluster *cluster, PsResult *result, PsCompareMode mode, GError **error)
{
    PsTableResult *const *tables = (PsTableResult *const *)result->tables->pdata;
    if (!ps_inspect_planned(cluster, tables, result->tables->len, error))
        return FALSE;
    for (guint i = 0; i < result->tables->len; i++)
        ps_compare(tables[i], ps_compare_mode_for(result, tables[i], mode));
    return ps_namespaces_compare(cluster, result, mode, error) &&
           ps_pins_verify(cluster, result, mode.missing_is_work, error);
}
