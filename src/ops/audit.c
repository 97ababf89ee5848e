#include "ops/audit.h"

#include "plan/audit.h"
#include "base/error.h"
#include "base/text.h"
#include "cluster/jmx.h"
#include "ops/inspect.h"
#include "ops/uid-table.h"

static PsInventory *read_registered(const PsSession *session, const PsResult *result,
                                    GPtrArray *findings, GError **error)
{
    const PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    PsUidTable table =
        ps_uid_table(opentsdb->table_names[PS_ROLE_UID], opentsdb->layout.metric_width);
    return ps_uid_table_read_metrics(session, &table, findings, error);
}

static gboolean judge(const PsSession *session, const PsResult *result, const PsTableSpec *source,
                      PsTableResult *table, PsSurveyScope scope, GError **error)
{
    const PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    g_auto(PsSurvey) survey = {0};
    g_autoptr(PsInventory) registered = read_registered(session, result, table->findings, error);
    if (registered == NULL ||
        !ps_survey_table(session, table->schema->name, &table->layout, scope, &survey, error))
        return FALSE;
    ps_survey_name_series(&survey, registered);
    const PsSplit *split = &source->split;
    ps_audit(table, &(PsAuditEvidence){
                        &survey,
                        registered,
                        opentsdb->inventory,
                        split->range.given ? split->range : opentsdb->split.range,
                        split->regions != 0 ? split->regions : opentsdb->split.regions,
                        survey.latest_hour != 0 ? survey.latest_hour : scope.now,
                    });
    return TRUE;
}

gboolean ps_audit_table(const PsSession *session, PsResult *result, const PsTableSpec *source,
                        PsSurveyScope scope, GError **error)
{
    PsLiveTable *live = ps_inspect(session, source->schema->name, 0, error);
    if (live == NULL)
        return FALSE;
    PsTableResult *table =
        ps_result_add_table(result, live->schema ? live->schema : source->schema);
    table->role = source->role == PS_ROLE_ROLLUP ? PS_ROLE_ROLLUP : PS_ROLE_DATA;
    table->layout = result->spec->opentsdb.layout;
    table->style = PS_KEY_BINARY;
    table->live = live;
    if (live->regions != NULL) {
        g_ptr_array_unref(table->splits);
        table->splits = ps_regions_splits(live->regions);
    }
    ps_compare_availability(table);
    if (table->differences->len == 0 && !judge(session, result, source, table, scope, error))
        return FALSE;
    table->state = live->state == PS_TABLE_ABSENT                    ? PS_STATE_MISSING
                   : ps_findings_count(table->differences, PS_DRIFT) ? PS_STATE_DRIFT
                                                                     : PS_STATE_UNCHANGED;
    return TRUE;
}

static void match_requests(PsTableResult *table, GHashTable *counts)
{
    const GPtrArray *regions = table->live->regions;
    guint unknown = 0;
    table->audit->requests = g_new0(PsRegionRequests, regions->len);
    for (guint i = 0; i < regions->len; i++) {
        const char *name = ((const PsRegion *)regions->pdata[i])->encoded_name;
        const PsRequestCounts *found = name != NULL ? g_hash_table_lookup(counts, name) : NULL;
        if (found != NULL)
            table->audit->requests[i] = (PsRegionRequests){found->reads, found->writes, TRUE};
        unknown += found == NULL;
    }
    if (unknown > 0)
        ps_findings_add(table->findings, PS_WARNING, "requests-incomplete",
                        "the JMX pages say nothing of %u region%s; give --jmx for every region "
                        "server",
                        unknown, ps_plural(unknown));
}

gboolean ps_audit_requests(const PsSession *session, PsResult *result, const char *const *addresses,
                           const PsWireOptions *options, GError **error)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (; *addresses != NULL; addresses++) {
        ps_session_report(session, "reading the request counts of %s", *addresses);
        if (!ps_jmx_read_request_counts(*addresses, options, session->cancellable, counts, error))
            return FALSE;
    }
    for (guint i = 0; i < result->tables->len; i++) {
        PsTableResult *table = result->tables->pdata[i];
        if (table->audit != NULL)
            match_requests(table, counts);
    }
    return TRUE;
}

gboolean ps_take_live_inventory(const PsSession *session, PsResult *result, const char *table,
                                PsSurveyScope scope, GError **error)
{
    const PsLayout *layout = &result->spec->opentsdb.layout;
    g_autoptr(PsLiveTable) live = ps_inspect(session, table, 0, error);
    if (live == NULL)
        return FALSE;
    if (live->state == PS_TABLE_ABSENT)
        return ps_fail(error, PS_ERROR_TABLE_NOT_FOUND,
                       "there is no table %s; name the data table with --table or --opentsdb-conf",
                       table);
    g_auto(PsSurvey) survey = {0};
    g_autoptr(PsInventory) registered = read_registered(session, result, result->findings, error);
    if (registered == NULL || !ps_survey_table(session, table, layout, scope, &survey, error))
        return FALSE;
    /* Half an inventory would put all the cuts among the first metrics. */
    if (!survey.complete)
        return ps_fail(error, PS_ERROR_LIMIT,
                       "%s has more than %" G_GUINT64_FORMAT " rows to read; raise --max-rows or "
                       "lower --hours",
                       table, scope.max_rows);
    gboolean has_series = survey.series->metrics->len > 0;
    if (survey.misfits > 0) {
        g_autofree char *why = ps_survey_explain_misfits(&survey, layout);
        if (!has_series)
            return ps_fail(error, PS_ERROR_INPUT,
                           "%s: %s. If the setting here is the wrong one, give --opentsdb-conf",
                           table, why);
        ps_findings_add(result->findings, PS_WARNING, "salt-mismatch", "%s: %s", table, why);
    } else if (!has_series) {
        ps_findings_add(result->findings, PS_WARNING, "load-unknown",
                        "%s holds no points, so the inventory has no loads", table);
    }
    result->inventory = ps_survey_to_inventory(&survey, registered);
    result->inventory->has_loads = has_series;
    return TRUE;
}
