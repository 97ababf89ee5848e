#include "plan/compare.h"

#include "model/setting.h"

static char *show(const PsSetting *setting, const char *stored)
{
    if (stored == NULL)
        return g_strdup("not set");
    return setting != NULL ? ps_setting_format(setting, stored) : g_strdup_printf("\"%s\"", stored);
}

/* `settings` is NULL where no key has a meaning that we know. */
static void compare_values(GTree *planned, GTree *live, const PsSetting *settings,
                           const char *owner, GPtrArray *differences)
{
    for (GTreeNode *node = g_tree_node_first(planned); node; node = g_tree_node_next(node)) {
        const char *key = g_tree_node_key(node);
        const char *wanted = g_tree_node_value(node);
        const char *found = g_tree_lookup(live, key);
        const PsSetting *setting = settings != NULL ? ps_setting_by_key(settings, key) : NULL;
        if (found == NULL && setting != NULL)
            found = setting->default_value;
        if (found != NULL && (setting != NULL ? ps_setting_same(setting, wanted, found)
                                              : g_str_equal(wanted, found)))
            continue;
        g_autofree char *wanted_text = show(setting, wanted);
        g_autofree char *found_text = show(setting, found);
        ps_findings_add(differences, PS_DRIFT, "setting-differs",
                        "%s%s is %s, but the spec says %s", owner,
                        setting != NULL ? setting->name : key, found_text, wanted_text);
    }
}

static void compare_schemas(const PsSchema *planned, const PsSchema *live, PsSeverity of_extras,
                            GPtrArray *differences)
{
    for (guint i = 0; i < planned->families->len; i++) {
        const PsFamily *wanted = planned->families->pdata[i];
        const PsFamily *found = ps_schema_find_family(live, wanted->name);
        if (found == NULL) {
            ps_findings_add(differences, PS_DRIFT, "family-missing", "family %s is missing",
                            wanted->name);
            continue;
        }
        g_autofree char *owner = g_strdup_printf("family %s: ", wanted->name);
        compare_values(wanted->values, found->values, ps_family_settings, owner, differences);
        compare_values(wanted->configuration, found->configuration, NULL, owner, differences);
    }
    for (guint i = 0; i < live->families->len; i++) {
        const PsFamily *found = live->families->pdata[i];
        if (ps_schema_find_family(planned, found->name) == NULL)
            ps_findings_add(differences, of_extras, "family-extra", "family %s is not in the spec",
                            found->name);
    }
    compare_values(planned->values, live->values, ps_table_settings, "", differences);
}

static const char *boundaries_are(guint count)
{
    return count == 1 ? "boundary is" : "boundaries are";
}

static void compare_boundaries(PsTableResult *table, PsSeverity of_extras)
{
    g_autoptr(GPtrArray) live = ps_regions_splits(table->live->regions);
    table->missing = ps_keys_without(table->splits, live);
    table->extra = ps_keys_without(live, table->splits);
    if (table->missing->len > 0) {
        g_autofree char *keys = ps_keys_summarize(table->missing, table->style);
        ps_findings_add(table->differences, PS_DRIFT, "boundary-missing",
                        "%u planned %s missing: %s", table->missing->len,
                        boundaries_are(table->missing->len), keys);
    }
    if (table->extra->len > 0) {
        PsKeyStyle style = table->splits->len > 0 ? table->style : ps_keys_guess_style(live);
        g_autofree char *keys = ps_keys_summarize(table->extra, style);
        ps_findings_add(table->differences, of_extras, "boundary-extra",
                        "%u live %s not in the plan: %s", table->extra->len,
                        boundaries_are(table->extra->len), keys);
    }
}

void ps_compare_availability(PsTableResult *table)
{
    const PsLiveTable *live = table->live;
    if (live->state == PS_TABLE_ABSENT)
        ps_findings_add(table->differences, PS_DRIFT, "table-missing", "the table does not exist");
    else if (live->state == PS_TABLE_DISABLED)
        ps_findings_add(table->differences, PS_DRIFT, "table-disabled", "the table is disabled");
    else if (!ps_regions_all_open(live->regions))
        ps_findings_add(table->differences, PS_DRIFT, "region-unassigned",
                        "a region is still not open on any server; see the master's regions in "
                        "transition");
}

void ps_compare(PsTableResult *table, PsCompareMode mode)
{
    g_ptr_array_set_size(table->differences, 0);
    g_clear_pointer(&table->missing, g_ptr_array_unref);
    g_clear_pointer(&table->extra, g_ptr_array_unref);

    gboolean absent = table->live->state == PS_TABLE_ABSENT;
    if (!absent || !mode.missing_is_work)
        ps_compare_availability(table);
    if (absent) {
        table->state = PS_STATE_MISSING;
        return;
    }
    PsSeverity of_extras = mode.strict ? PS_DRIFT : PS_NOTE;
    compare_schemas(table->schema, table->live->schema, of_extras, table->differences);
    if (table->live->regions != NULL)
        compare_boundaries(table, of_extras);
    table->state =
        ps_findings_count(table->differences, PS_DRIFT) > 0 ? PS_STATE_DRIFT : PS_STATE_UNCHANGED;
}
