#include "report/json-audit.h"

#include "opentsdb/region-contents.h"
#include "plan/audit-servers.h"
#include "report/json-forecast.h"

void ps_json_servers(PsJson *json, const PsTableResult *table)
{
    g_autoptr(GArray) servers = ps_table_result_servers(table);
    ps_json_open(json, "servers", '[');
    for (guint i = 0; i < servers->len; i++) {
        const PsServerLoad *server = &g_array_index(servers, PsServerLoad, i);
        ps_json_open_line(json, NULL, '{');
        ps_json_text(json, "name", server->name);
        ps_json_count(json, "regions", server->regions);
        if (table->audit != NULL && table->audit->shares != NULL)
            ps_json_fraction(json, "share", server->share);
        if (table->audit != NULL)
            ps_json_switch(json, "counts", server->counts);
        if (table->audit != NULL && table->audit->requests != NULL) {
            ps_json_count(json, "reads", server->reads);
            ps_json_count(json, "writes", server->writes);
        }
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
}

static void write_region(PsJson *json, const PsTableResult *table, guint index)
{
    const PsAudit *audit = table->audit;
    const PsRegion *region = table->live->regions->pdata[index];
    g_autofree char *holds = audit->measurement->keys == PS_KEYS_OPENTSDB
                                 ? ps_region_describe_contents(&table->layout, table->splits, index)
                                 : g_strdup("");
    ps_json_open(json, NULL, '{');
    ps_json_key(json, "start", region->start);
    ps_json_text(json, "server", region->server);
    ps_json_text(json, "holds", holds);
    if (table->forecast != NULL)
        ps_json_region_load(json, table, index);
    else if (audit->shares != NULL)
        ps_json_fraction(json, "share", audit->shares[index]);
    if (audit->requests != NULL && audit->requests[index].known) {
        ps_json_count(json, "reads", audit->requests[index].reads);
        ps_json_count(json, "writes", audit->requests[index].writes);
    }
    if (region->load.known) {
        ps_json_count(json, "stored_bytes", region->load.stored_bytes);
        ps_json_count(json, "memstore_bytes", region->load.memstore_bytes);
    }
    ps_json_close(json, '}');
}

static void write_evenness(PsJson *json, const char *name, PsEvenness evenness)
{
    if (evenness.best == 0) {
        ps_json_null(json, name);
        return;
    }
    ps_json_open_line(json, name, '{');
    ps_json_fraction(json, "share", evenness.busiest);
    ps_json_fraction(json, "best_possible", evenness.best);
    ps_json_close(json, '}');
}

static void write_advice(PsJson *json, const PsAdvice *advice)
{
    ps_json_open(json, "advice", '{');
    ps_json_open(json, "merges", '[');
    for (guint i = 0; i < advice->merges->len; i++) {
        const PsAdvisedMerge *merge = &g_array_index(advice->merges, PsAdvisedMerge, i);
        ps_json_open_line(json, NULL, '{');
        ps_json_key(json, "first", merge->first);
        ps_json_key(json, "last", merge->last);
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
    ps_json_open(json, "moves", '[');
    for (guint i = 0; i < advice->moves->len; i++) {
        const PsAdvisedMove *move = &g_array_index(advice->moves, PsAdvisedMove, i);
        ps_json_open_line(json, NULL, '{');
        ps_json_key(json, "start", move->start);
        ps_json_text(json, "server", move->server);
        ps_json_close(json, '}');
    }
    ps_json_close(json, ']');
    ps_json_count(json, "regions", advice->regions);
    ps_json_switch(json, "passes", advice->cures);
    ps_json_close(json, '}');
}

void ps_json_audit(PsJson *json, const PsTableResult *table)
{
    const PsAudit *audit = table->audit;
    const PsMeasurement *measurement = audit->measurement;
    ps_json_open(json, "audit", '{');
    ps_json_text(json, "keys", ps_key_kind_names[measurement->keys]);
    ps_json_text(json, "load_source", audit->load_source);
    ps_json_switch(json, "recent", measurement->is_recent);
    ps_json_switch(json, "sampled", measurement->load != NULL && measurement->load->is_sample);
    write_evenness(json, "busiest_region", audit->verdict.regions);
    write_evenness(json, "busiest_server", audit->verdict.servers);
    ps_json_open(json, "regions", '[');
    for (guint i = 0; i < table->live->regions->len; i++)
        write_region(json, table, i);
    ps_json_close(json, ']');
    ps_json_keys(json, "better_cuts", audit->advice.cuts);
    write_advice(json, &audit->advice);
    ps_json_close(json, '}');
}
