#include "plan/spec.h"

const char *const ps_role_names[] = {"data", "uid", "tree", "meta", "rollup", "none", NULL};

static void free_table(gpointer data)
{
    PsTableSpec *table = data;
    g_free(table->origin);
    ps_schema_free(table->schema);
    ps_split_clear(&table->split);
    g_free(table);
}

PsSpec *ps_spec_new(void)
{
    PsSpec *spec = g_new0(PsSpec, 1);
    spec->tables = g_ptr_array_new_with_free_func(free_table);
    spec->findings = ps_findings_new();
    spec->opentsdb = (PsOpenTsdb){
        .layout = PS_DEFAULT_LAYOUT,
        .table_names = {g_strdup("tsdb"), g_strdup("tsdb-uid"), g_strdup("tsdb-tree"),
                        g_strdup("tsdb-meta")},
        .rollup_tables = g_ptr_array_new_with_free_func(g_free),
        .special_characters = g_strdup(""),
        .split.rule = PS_SPLIT_FITTING,
        .family_values = ps_values_new(),
    };
    return spec;
}

void ps_spec_free(PsSpec *spec)
{
    if (spec == NULL)
        return;
    PsOpenTsdb *opentsdb = &spec->opentsdb;
    g_free(opentsdb->conf_path);
    for (guint role = 0; role < PS_STANDARD_TABLES; role++)
        g_free(opentsdb->table_names[role]);
    g_ptr_array_unref(opentsdb->rollup_tables);
    g_free(opentsdb->special_characters);
    ps_inventory_free(opentsdb->inventory);
    g_tree_unref(opentsdb->family_values);
    g_free(spec->server);
    g_ptr_array_unref(spec->tables);
    g_ptr_array_unref(spec->findings);
    g_free(spec);
}

PsTableSpec *ps_spec_add_table(PsSpec *spec, const char *name, const char *origin)
{
    PsTableSpec *table = g_new(PsTableSpec, 1);
    *table = (PsTableSpec){g_strdup(origin), ps_schema_new(name), PS_ROLE_UNDECLARED,
                           .split.rule = PS_SPLIT_NONE};
    g_ptr_array_add(spec->tables, table);
    return table;
}

const PsTableSpec *ps_spec_find_role(const PsSpec *spec, PsRole role)
{
    for (guint i = 0; i < spec->tables->len; i++)
        if (((const PsTableSpec *)spec->tables->pdata[i])->role == role)
            return spec->tables->pdata[i];
    return NULL;
}

gboolean ps_table_spec_blame(const PsTableSpec *table, GError **error)
{
    g_prefix_error(error, "table %.255s: ", table->schema->name);
    if (table->origin != NULL)
        g_prefix_error(error, "%s: ", table->origin);
    return FALSE;
}

PsLayout ps_role_layout(PsRole role, const PsLayout *installation)
{
    PsLayout layout = *installation;
    if (role == PS_ROLE_META)
        layout.salt_width = 0;
    return layout;
}
