#include "ops/adopt.h"

#include "base/error.h"
#include "cluster/tables.h"
#include "ops/export.h"
#include "ops/uid-table.h"

/* Returns the names of the spec's tables that exist. The caller frees them. */
static GStrv list_existing(const PsCluster *cluster, PsResult *result, GError **error)
{
    const GPtrArray *listed = result->spec->tables;
    g_autoptr(GPtrArray) live = g_ptr_array_new_with_free_func((GDestroyNotify)ps_live_table_free);
    for (guint i = 0; i < listed->len; i++)
        g_ptr_array_add(live,
                        ps_live_table_new(((const PsTableSpec *)listed->pdata[i])->schema->name));
    if (!ps_cluster_read_states(cluster, (PsLiveTable **)live->pdata, live->len, error))
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i < live->len; i++) {
        const PsLiveTable *table = live->pdata[i];
        if (table->state != PS_TABLE_ABSENT)
            g_strv_builder_add(names, table->name);
        else
            ps_findings_add(result->findings, PS_FINDING_TABLE_ABSENT,
                            "%s calls for the table %s, which does not exist",
                            result->spec->opentsdb.conf_path, table->name);
    }
    return g_strv_builder_end(names);
}

/* A name that a spec could not pin keeps its UID, so that no other metric gets it. */
static guint unname_unfit(PsInventory *metrics, const PsOpenTsdb *opentsdb, GPtrArray *findings)
{
    guint named = 0;
    guint unfit = 0;
    g_autoptr(GError) first = NULL;
    for (guint i = 0; i < metrics->metrics->len; i++) {
        PsMetric *metric = ps_inventory_at(metrics, i);
        GError **fault = first == NULL ? &first : NULL;
        if (!ps_metric_check_storable(metric->name, fault) ||
            !ps_metric_check_accepted(metric->name, opentsdb->special_characters, fault)) {
            metric->name = "";
            unfit++;
        }
        named += metric->name[0] != '\0';
    }
    if (first != NULL)
        ps_findings_add(findings, PS_FINDING_NAMES_UNKNOWN,
                        "%u of the UIDs are listed without their names; the first is because %s",
                        unfit, first->message);
    return named;
}

static gboolean read_uids(const PsCluster *cluster, PsResult *result, PsTableResult *uid_table,
                          GError **error)
{
    PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    PsUidTable table = ps_uid_table(uid_table->schema->name, opentsdb->layout.metric_width);
    g_autoptr(PsInventory) metrics = ps_uid_table_scan_metrics(cluster, &table, error);
    guint64 counter = 0;
    if (metrics == NULL || !ps_uid_table_read_counter(cluster, &table, &counter, error))
        return FALSE;
    /* Any UID up to the counter may hold a deleted metric's points, so new ones must come after. */
    PsMetric last = {.name = "", .uid = MIN(counter, ps_key_layout_last_uid(&opentsdb->layout))};
    if (last.uid > ps_inventory_highest_uid(metrics) && !ps_inventory_add(metrics, last, error))
        return FALSE;
    if (metrics->metrics->len == 0)
        return TRUE;
    guint named = unname_unfit(metrics, opentsdb, result->findings);
    opentsdb->inventory = g_steal_pointer(&metrics);
    opentsdb->assign_uids = !opentsdb->layout.random_metrics;
    result->pins = (PsPins){
        .table = opentsdb->assign_uids ? uid_table : NULL,
        .inventory = opentsdb->inventory,
        .planned = named,
    };
    return TRUE;
}

gboolean ps_read_installation(const PsCluster *cluster, PsResult *result, GError **error)
{
    const PsSpec *spec = result->spec;
    g_auto(GStrv) names = list_existing(cluster, result, error);
    if (names != NULL && *names == NULL)
        return ps_fail(error, PS_ERROR_TABLE_NOT_FOUND,
                       "none of the tables that %s calls for exists; `create` makes them",
                       spec->opentsdb.conf_path);
    if (names == NULL || !ps_read_live_tables(cluster, (const char *const *)names, result, error))
        return FALSE;
    for (guint i = 0; i < result->tables->len; i++) {
        PsTableResult *table = result->tables->pdata[i];
        table->role = ps_spec_find_table(spec, table->schema->name)->role;
        table->layout = ps_role_layout(table->role, &spec->opentsdb.layout);
        if (ps_role_is_keyed_by_metric(table->role))
            table->style = PS_KEY_BINARY;
        if (table->role == PS_ROLE_UID && !read_uids(cluster, result, table, error))
            return FALSE;
    }
    return TRUE;
}
