#include "plan/plan.h"

#include "balance/uid-assignment.h"
#include "base/error.h"
#include "plan/implied-tables.h"
#include "plan/review.h"
#include "base/text.h"

gboolean *ps_spec_select(const PsSpec *spec, const char *const *only, GError **error)
{
    guint count = spec->tables->len;
    g_autofree gboolean *selected = g_new0(gboolean, count + 1);
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++) {
        names[i] = ((const PsTableSpec *)spec->tables->pdata[i])->schema->name;
        selected[i] = only == NULL;
    }
    for (; only != NULL && *only != NULL; only++) {
        guint place = 0;
        while (place < count && !g_str_equal(names[place], ps_table_name_canonical(*only)))
            place++;
        if (place == count) {
            g_autofree char *advice = ps_text_suggest(*only, names);
            return ps_fail_null(error, PS_ERROR_USAGE, "--table: no table \"%.255s\" here; %.500s",
                                *only, advice);
        }
        selected[place] = TRUE;
    }
    return g_steal_pointer(&selected);
}

static gboolean resolve_splits(PsResult *result, GError **error)
{
    const PsSpec *spec = result->spec;
    guint64 regions = 0;
    for (guint i = 0; i < spec->tables->len; i++) {
        const PsTableSpec *source = spec->tables->pdata[i];
        PsTableResult *table = ps_result_add_table(result, source->schema);
        table->role = source->role;
        table->layout = ps_role_layout(source->role, &spec->opentsdb.layout);
        if (!ps_spec_resolve_split(spec, source, &table->split, table->findings, error))
            return ps_table_spec_blame(source, error);
        table->style = ps_split_style(&table->split);
        regions += table->split.regions;
        if (regions > PS_MAX_REGIONS) {
            g_set_error(error, PS_ERROR, PS_ERROR_LIMIT,
                        "with it the plan has more than %d regions, which is the limit",
                        PS_MAX_REGIONS);
            return ps_table_spec_blame(source, error);
        }
    }
    return TRUE;
}

static gboolean cut_table(PsResult *result, guint index, GError **error)
{
    PsTableResult *table = result->tables->pdata[index];
    GPtrArray *splits =
        ps_split_compute(&table->split, &table->layout, result->spec->opentsdb.inventory, error);
    if (splits == NULL)
        return ps_table_spec_blame(result->spec->tables->pdata[index], error);
    g_ptr_array_unref(table->splits);
    table->splits = splits;
    return TRUE;
}

static gboolean draw_uids(PsResult *result, guint unknown, GError **error)
{
    PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    for (guint i = 0; i < result->tables->len; i++)
        if (((PsTableResult *)result->tables->pdata[i])->split.rule == PS_SPLIT_LOAD)
            return ps_fail(error, PS_ERROR_INPUT,
                           "%s: %u metric%s no UID, and random UIDs cannot be foreseen, so there "
                           "is no splitting by load; list the UIDs, or split by \"uid\"",
                           opentsdb->inventory->source, unknown, unknown == 1 ? " has" : "s have");
    ps_assign_at_random(opentsdb->inventory, &opentsdb->layout);
    ps_findings_add(result->findings, PS_NOTE, "uids-assumed",
                    "the forecast is for one random draw of the %u unknown UID%s; OpenTSDB will "
                    "draw others",
                    unknown, ps_plural(unknown));
    return TRUE;
}

static gboolean choose_first_uid(const PsOpenTsdb *opentsdb, const PsSplit *split, guint unknown,
                                 guint64 *first_uid, GError **error)
{
    PsWide first = (PsWide)ps_inventory_highest_uid(opentsdb->inventory) + 1;
    guint64 last = ps_layout_last_uid(&opentsdb->layout);
    gboolean in_range = split->rule == PS_SPLIT_UID && split->range.given;
    if (in_range)
        first = MAX(first, split->range.first);
    if (in_range && opentsdb->assign_uids)
        last = MIN(last, split->range.last);
    if (first + unknown - 1 > last)
        return ps_fail(error, PS_ERROR_INPUT,
                       "%s: its %u new metric%s would need UIDs past %" G_GUINT64_FORMAT
                       ", where the UID %s ends",
                       opentsdb->inventory->source, unknown, ps_plural(unknown), last,
                       last < ps_layout_last_uid(&opentsdb->layout) ? "range" : "width");
    *first_uid = (guint64)first;
    return TRUE;
}

/* All tables share the UIDs, so the data table alone decides their order. */
static gboolean assign_uids(PsResult *result, guint unknown, GError **error)
{
    PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    PsInventory *inventory = opentsdb->inventory;
    guint index = 0;
    gboolean has_data = g_ptr_array_find(result->spec->tables,
                                         ps_spec_find_role(result->spec, PS_ROLE_DATA), &index);
    const PsTableResult *data = result->tables->pdata[has_data ? index : 0];
    gboolean by_load = data->split.rule == PS_SPLIT_LOAD;

    guint64 first_uid = 0;
    guint spare = 0;
    if (!choose_first_uid(opentsdb, &data->split, unknown, &first_uid, error))
        return FALSE;
    if (inventory->has_loads && by_load) {
        if (!ps_split_count_spare(&data->split, inventory, &spare, error))
            return FALSE;
        ps_assign_for_regions(inventory, first_uid, &data->layout, data->split.regions, spare);
    } else if (inventory->has_loads && has_data && opentsdb->assign_uids) {
        if (!cut_table(result, index, error))
            return FALSE;
        ps_assign_between_cuts(inventory, first_uid, &data->layout, data->splits);
    } else {
        ps_assign_in_order(inventory, first_uid);
    }

    if (by_load && inventory->has_loads && !opentsdb->assign_uids)
        ps_findings_add(result->findings, PS_WARNING, "uids-not-pinned",
                        "the cuts hold only if the %u metric%s without a UID get the planned ones, "
                        "but OpenTSDB hands UIDs out as names arrive; set assign_uids",
                        unknown, ps_plural(unknown));
    else if (!opentsdb->assign_uids)
        ps_findings_add(result->findings, PS_NOTE, "uids-assumed",
                        "the forecast assumes that the %u metric%s without a UID reach OpenTSDB in "
                        "the inventory's order",
                        unknown, ps_plural(unknown));
    return TRUE;
}

static gboolean cut_tables(PsResult *result, GError **error)
{
    gsize bytes = 0;
    for (guint i = 0; i < result->tables->len; i++) {
        if (!cut_table(result, i, error))
            return FALSE;
        const GPtrArray *splits = ((PsTableResult *)result->tables->pdata[i])->splits;
        for (guint key = 0; key < splits->len; key++)
            bytes += g_bytes_get_size(splits->pdata[key]);
        if (bytes > PS_MAX_SPLIT_BYTES)
            return ps_fail(error, PS_ERROR_LIMIT, "the split keys pass the limit of %d MiB in all",
                           PS_MAX_SPLIT_BYTES >> 20);
    }
    return TRUE;
}

static void plan_pins(PsResult *result)
{
    const PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    const char *uid_table = ps_table_name_canonical(opentsdb->table_names[PS_ROLE_UID]);
    for (guint i = 0; i < result->tables->len; i++) {
        PsTableResult *table = result->tables->pdata[i];
        if (g_str_equal(table->schema->name, uid_table))
            result->pins = (PsPins){table, opentsdb->inventory};
    }
    if (result->pins.table == NULL) {
        ps_findings_add(result->findings, PS_NOTE, "uids-left-out",
                        "UIDs are pinned in %s, which --table leaves out", uid_table);
        return;
    }
    for (guint i = 0; i < opentsdb->inventory->metrics->len; i++)
        result->pins.planned += ps_inventory_at(opentsdb->inventory, i)->name[0] != '\0';
}

static gboolean plan_tables(PsResult *result, const char *const *only, guint32 hour, GError **error)
{
    const PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    const PsInventory *inventory = opentsdb->inventory;
    guint unknown = inventory != NULL ? ps_inventory_count_without_uid(inventory) : 0;
    gboolean random = opentsdb->layout.random_metrics;
    g_autofree gboolean *selected = ps_spec_select(result->spec, only, error);
    if (selected == NULL || !resolve_splits(result, error) ||
        (unknown > 0 && !(random ? draw_uids : assign_uids)(result, unknown, error)) ||
        !cut_tables(result, error))
        return FALSE;

    for (guint i = result->tables->len; i-- > 0;)
        if (!selected[i])
            g_ptr_array_remove_index(result->tables, i);
    guint64 known_uid = inventory != NULL ? ps_inventory_highest_uid(inventory) : 0;
    for (guint i = 0; i < result->tables->len; i++) {
        PsTableResult *table = result->tables->pdata[i];
        if (inventory != NULL && ps_role_holds_points(table->role))
            table->forecast = ps_forecast_new(&table->layout, inventory, table->splits, hour,
                                              !random && unknown == inventory->metrics->len);
        ps_review(table, MAX(known_uid, opentsdb->split.range.last));
    }
    if (inventory != NULL && !inventory->has_loads)
        ps_findings_add(result->findings, PS_NOTE, "loads-assumed",
                        "%s gives no loads, so its metrics count as equally busy",
                        inventory->source);
    if (inventory != NULL && opentsdb->assign_uids)
        plan_pins(result);
    return TRUE;
}

gboolean ps_plan(PsResult *result, const char *const *only, guint32 hour, GError **error)
{
    if (plan_tables(result, only, hour, error))
        return TRUE;
    g_ptr_array_set_size(result->tables, 0);
    return FALSE;
}
