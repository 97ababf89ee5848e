#include "plan/audit-merges.h"

#include "model/reshape-rules.h"

const char *ps_facts_forbid_splits(const PsReshapeFacts *facts)
{
    const char *cause = NULL;
    if (facts->schema != NULL && ((cause = ps_schema_forbids_splits(facts->schema)) != NULL ||
                                  (cause = ps_schema_forbids_compactions(facts->schema)) != NULL))
        return cause;
    return facts->switches != NULL && !facts->switches->split ? "the cluster's split switch is off"
                                                              : NULL;
}

static const char *forbid_merges(const PsReshapeFacts *facts)
{
    const char *cause = NULL;
    if (facts->schema == NULL)
        return "this user may not read the table's settings, which could forbid a merge";
    if ((cause = ps_schema_forbids_merges(facts->schema)) != NULL ||
        (cause = ps_schema_forbids_compactions(facts->schema)) != NULL ||
        (cause = ps_schema_relies_on_boundaries(facts->schema)) != NULL)
        return cause;
    return facts->switches != NULL && !facts->switches->merge ? "the cluster's merge switch is off"
                                                              : NULL;
}

/* Marks one boundary for each region that may go, so that no two reachable regions become one. Such
 * a region joins the one before it, unless the table begins with it. */
static const char *mark_boundaries(const PsMeasurement *measurement, const GPtrArray *splits,
                                   const PsReshapeFacts *facts, gboolean *goes)
{
    const char *forbidden = forbid_merges(facts);
    const char *obstacle = NULL;
    for (guint region = 0; region <= splits->len; region++) {
        if (!ps_measurement_is_unreachable(measurement, splits, region))
            continue;
        gboolean joins_left = region > 0 && !goes[region - 1] &&
                              !ps_keys_contain(facts->planned, splits->pdata[region - 1]);
        gboolean joins_right =
            region < splits->len && !ps_keys_contain(facts->planned, splits->pdata[region]);
        if (facts->is_empty == NULL || !facts->is_empty[region])
            obstacle = "some of them hold rows";
        else if (!joins_left && !joins_right)
            obstacle = "the spec plans them";
        else if (forbidden != NULL)
            obstacle = forbidden;
        else
            goes[joins_left ? region - 1 : region] = TRUE;
    }
    return obstacle;
}

GPtrArray *ps_advise_merges(const PsMeasurement *measurement, const GPtrArray *splits,
                            const PsReshapeFacts *facts, GArray *merges, const char **obstacle)
{
    g_autofree gboolean *goes = g_new0(gboolean, splits->len + 1);
    *obstacle = mark_boundaries(measurement, splits, facts, goes);
    GPtrArray *kept = ps_keys_new();
    for (guint i = 0; i < splits->len; i++) {
        PsAdvisedMerge merge = {.first = splits->pdata[i], .last = splits->pdata[i]};
        if (!goes[i])
            g_ptr_array_add(kept, g_bytes_ref(splits->pdata[i]));
        else if (i > 0 && goes[i - 1])
            g_array_index(merges, PsAdvisedMerge, merges->len - 1).last = merge.last;
        else
            g_array_append_val(merges, merge);
    }
    return kept;
}
