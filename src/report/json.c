#include "report/json.h"

#include "base/error.h"
#include "opentsdb/region-contents.h"
#include "report/json-writer.h"

#define FORMAT_VERSION 1
#define METRICS_A_REGION 5

static const char *const state_names[] = {"planned", "missing", "created", "unchanged", "drift"};

static void write_key(PsJson *json, const char *name, GBytes *key)
{
    g_autoptr(GString) hex = g_string_new(NULL);
    ps_key_append_hex(hex, key);
    ps_json_text(json, name, hex->str);
}

static void write_keys(PsJson *json, const char *name, const GPtrArray *keys)
{
    ps_json_open(json, name, '[');
    for (guint i = 0; i < keys->len; i++)
        write_key(json, NULL, keys->pdata[i]);
    ps_json_close(json, ']');
}

static void write_values(PsJson *json, const char *name, GTree *values)
{
    ps_json_open_line(json, name, '{');
    for (GTreeNode *node = g_tree_node_first(values); node != NULL; node = g_tree_node_next(node))
        ps_json_text(json, g_tree_node_key(node), g_tree_node_value(node));
    ps_json_close(json, '}');
}

static void write_schema(PsJson *json, const PsSchema *schema)
{
    ps_json_open(json, "families", '[');
    for (guint i = 0; i < schema->families->len; i++) {
        const PsFamily *family = schema->families->pdata[i];
        ps_json_open_line(json, NULL, '{');
        ps_json_text(json, "name", family->name);
        write_values(json, "settings", family->values);
        write_values(json, "configuration", family->configuration);
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
    write_values(json, "settings", schema->values);
}

static void write_findings(PsJson *json, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const PsFinding *finding = findings->pdata[i];
        ps_json_open_line(json, NULL, '{');
        ps_json_text(json, "code", finding->code);
        ps_json_text(json, "severity", ps_severity_name(finding->severity));
        ps_json_text(json, "message", finding->message);
        ps_json_close(json, '}');
    }
}

static void write_metric(PsJson *json, const PsMetric *metric, guint width)
{
    ps_json_text(json, "metric", metric->name[0] != '\0' ? metric->name : NULL);
    ps_json_text(json, "uid", metric->uid != 0 ? ps_uid_format(metric->uid, width).text : NULL);
}

static void write_region_load(PsJson *json, const PsTableResult *table, guint region)
{
    g_autoptr(GArray) shares = ps_forecast_metrics(table->forecast, region);
    ps_json_fraction(json, "share", ps_forecast_share(table->forecast, region));
    ps_json_count(json, "metric_count", shares->len);
    ps_json_open(json, "metrics", '[');
    for (guint i = 0; i < MIN(shares->len, METRICS_A_REGION); i++) {
        const PsMetricShare *entry = &g_array_index(shares, PsMetricShare, i);
        ps_json_open_line(json, NULL, '{');
        write_metric(json, entry->metric, table->layout.metric_width);
        ps_json_fraction(json, "share", entry->share);
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
}

static void write_forecast(PsJson *json, const PsTableResult *table)
{
    const PsForecast *forecast = table->forecast;
    ps_json_open(json, "forecast", '{');
    ps_json_fraction(json, "imbalance", forecast->imbalance);
    ps_json_fraction(json, "best_possible", forecast->best_possible);
    ps_json_fraction(json, "limit", forecast->limit);
    ps_json_open(json, "shares", '[');
    for (guint region = 0; region < forecast->regions; region++)
        ps_json_fraction(json, NULL, ps_forecast_share(forecast, region));
    ps_json_close(json, ']');
    ps_json_open(json, "hottest", '[');
    for (guint i = 0; i < forecast->hottest_count; i++) {
        ps_json_open(json, NULL, '{');
        ps_json_count(json, "region", forecast->hottest[i] + 1);
        write_region_load(json, table, forecast->hottest[i]);
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
    if (forecast->hot_metric != NULL) {
        ps_json_open_line(json, "hot_metric", '{');
        write_metric(json, forecast->hot_metric, table->layout.metric_width);
        ps_json_fraction(json, "share", forecast->hot_share);
        ps_json_count(json, "curing_buckets", forecast->curing_buckets);
        ps_json_close(json, '}');
    } else {
        ps_json_null(json, "hot_metric");
    }
    ps_json_close(json, '}');
}

static void write_servers(PsJson *json, const PsTableResult *table)
{
    g_autoptr(GArray) servers = ps_table_result_servers(table);
    ps_json_open(json, "servers", '[');
    for (guint i = 0; i < servers->len; i++) {
        const PsServerLoad *server = &g_array_index(servers, PsServerLoad, i);
        ps_json_open_line(json, NULL, '{');
        ps_json_text(json, "name", server->name);
        ps_json_count(json, "regions", server->regions);
        if (table->audit != NULL && table->forecast != NULL)
            ps_json_fraction(json, "share", server->share);
        if (table->audit != NULL && table->audit->requests != NULL) {
            ps_json_count(json, "reads", server->reads);
            ps_json_count(json, "writes", server->writes);
        }
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
}

static void write_audit(PsJson *json, const PsTableResult *table)
{
    const PsAudit *audit = table->audit;
    ps_json_open(json, "audit", '{');
    ps_json_text(json, "load_source", audit->load != NULL ? audit->load_source : NULL);
    ps_json_open(json, "regions", '[');
    for (guint i = 0; i < table->live->regions->len; i++) {
        const PsRegion *region = table->live->regions->pdata[i];
        g_autofree char *holds = ps_span_describe_region(&table->layout, table->splits, i);
        ps_json_open(json, NULL, '{');
        write_key(json, "start", region->start);
        ps_json_text(json, "server", region->server);
        ps_json_text(json, "holds", holds);
        if (table->forecast != NULL)
            write_region_load(json, table, i);
        if (audit->requests != NULL && audit->requests[i].known) {
            ps_json_count(json, "reads", audit->requests[i].reads);
            ps_json_count(json, "writes", audit->requests[i].writes);
        }
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
    write_keys(json, "better_cuts", audit->better_cuts);
    ps_json_close(json, '}');
}

static void write_region_counts(PsJson *json, const PsResult *result, const PsTableResult *table)
{
    ps_json_open_line(json, "regions", '{');
    if (result->has_plan)
        ps_json_count(json, "planned", table->splits->len + 1);
    else
        ps_json_null(json, "planned");
    if (table->live != NULL && table->live->regions != NULL)
        ps_json_count(json, "live", table->live->regions->len);
    else
        ps_json_null(json, "live");
    ps_json_close(json, '}');
}

static void write_table(PsJson *json, const PsResult *result, const PsTableResult *table)
{
    ps_json_open(json, NULL, '{');
    ps_json_text(json, "name", table->schema->name);
    ps_json_text(json, "state", state_names[table->state]);
    ps_json_text(json, "role", ps_role_names[table->role]);
    write_schema(json, table->schema);
    write_keys(json, "splits", table->splits);
    write_region_counts(json, result, table);
    if (table->missing != NULL) {
        ps_json_open(json, "boundaries", '{');
        write_keys(json, "missing", table->missing);
        write_keys(json, "extra", table->extra);
        ps_json_close(json, '}');
    }
    write_servers(json, table);
    if (table->forecast != NULL)
        write_forecast(json, table);
    else
        ps_json_null(json, "forecast");
    if (table->audit != NULL)
        write_audit(json, table);
    ps_json_open(json, "findings", '[');
    write_findings(json, table->differences);
    write_findings(json, table->findings);
    ps_json_close(json, ']');
    ps_json_close(json, '}');
}

static void write_pins(PsJson *json, const PsPins *pins, guint width)
{
    ps_json_open(json, "uids", '{');
    ps_json_text(json, "table", pins->table->schema->name);
    ps_json_count(json, "planned", pins->planned);
    if (pins->inspected)
        ps_json_count(json, "present", pins->present);
    else
        ps_json_null(json, "present");
    ps_json_count(json, "written", pins->written);
    ps_json_open(json, "assignments", '[');
    for (guint i = 0; i < pins->inventory->metrics->len; i++) {
        const PsMetric *metric = ps_inventory_at(pins->inventory, i);
        if (metric->name[0] == '\0')
            continue;
        ps_json_open_line(json, NULL, '{');
        write_metric(json, metric, width);
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
    ps_json_close(json, '}');
}

static void write_inventory(PsJson *json, const PsInventory *inventory, guint width)
{
    ps_json_open(json, "inventory", '[');
    for (guint i = 0; i < inventory->metrics->len; i++) {
        const PsMetric *metric = ps_inventory_at(inventory, i);
        ps_json_open_line(json, NULL, '{');
        write_metric(json, metric, width);
        if (inventory->has_loads)
            ps_json_count(json, "load", metric->load);
        else
            ps_json_null(json, "load");
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
}

static void write_namespaces(PsJson *json, const PsResult *result)
{
    ps_json_open(json, "namespaces", '[');
    for (guint i = 0; i < result->namespaces->len; i++) {
        ps_json_open_line(json, NULL, '{');
        ps_json_text(json, "name", result->namespaces->pdata[i]);
        ps_json_text(json, "state", i < result->namespaces_created ? "created" : "missing");
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
}

static void write_error(PsJson *json, const GError *error)
{
    ps_json_open(json, "error", '{');
    ps_json_text(json, "code", ps_error_code_name(error));
    ps_json_text(json, "message", error->message);
    ps_json_switch(json, "retryable", ps_error_is_retryable(error));
    ps_json_close(json, '}');
}

void ps_report_json(FILE *file, const PsResult *result)
{
    PsJson *json = &(PsJson){file};
    ps_json_open(json, NULL, '{');
    ps_json_count(json, "format_version", FORMAT_VERSION);
    ps_json_text(json, "command", result->command);
    ps_json_text(json, "status",
                 result->error != NULL                         ? "error"
                 : ps_result_exit_status(result) == PS_EXIT_OK ? "ok"
                                                               : "drift");
    ps_json_switch(json, "changed", result->changed);
    ps_json_switch(json, "dry_run", result->dry_run);
    ps_json_text(json, "server", result->server);
    write_namespaces(json, result);
    ps_json_open(json, "tables", '[');
    for (guint i = 0; i < result->tables->len; i++)
        write_table(json, result, result->tables->pdata[i]);
    ps_json_close(json, ']');
    if (result->pins.table != NULL)
        write_pins(json, &result->pins, result->spec->opentsdb.layout.metric_width);
    if (result->inventory != NULL)
        write_inventory(json, result->inventory, result->spec->opentsdb.layout.metric_width);
    if (result->document != NULL)
        ps_json_text(json, "spec", result->document);
    ps_json_open(json, "findings", '[');
    write_findings(json, result->findings);
    ps_json_close(json, ']');
    if (result->error != NULL)
        write_error(json, result->error);
    else
        ps_json_null(json, "error");
    ps_json_close(json, '}');
}
