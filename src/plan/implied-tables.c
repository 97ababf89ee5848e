#include "plan/implied-tables.h"

#include "base/error.h"
#include "model/schema-rules.h"

#define FOREVER "2147483647"

static const char *const families_by_role[][3] = {
    [PS_ROLE_DATA] = {"t"},    [PS_ROLE_UID] = {"id", "name"}, [PS_ROLE_TREE] = {"t"},
    [PS_ROLE_META] = {"name"}, [PS_ROLE_ROLLUP] = {"t"},
};

/* The settings of OpenTSDB's create_table.sh, but for its LZO, which stock HBase cannot load. */
static void imply_family(const PsOpenTsdb *opentsdb, PsTableSpec *table, const char *name)
{
    g_autoptr(GTree) values = ps_values_new();
    if (table->role != PS_ROLE_UID && table->role != PS_ROLE_META)
        ps_values_set(values, "VERSIONS", "1");
    ps_values_set(values, "BLOOMFILTER", "ROW");
    ps_values_set(values, "DATA_BLOCK_ENCODING", "DIFF");
    ps_values_set_all(values, opentsdb->family_values);
    if (table->role != PS_ROLE_DATA)
        g_tree_remove(values, "TTL");

    PsFamily *family = ps_schema_find_family(table->schema, name);
    if (family == NULL)
        family = ps_schema_add_family(table->schema, name);
    ps_values_set_all(values, family->values);
    ps_values_set_all(family->values, values);
}

static gboolean is_implied(const PsOpenTsdb *opentsdb, PsRole role)
{
    return opentsdb->implied == PS_IMPLY_ALL_TABLES ||
           (role == PS_ROLE_DATA && opentsdb->implied == PS_IMPLY_DATA_TABLE) ||
           (role == PS_ROLE_UID && opentsdb->assign_uids);
}

static gboolean place_role(PsSpec *spec, GHashTable *by_name, const char *name, PsRole role,
                           GError **error)
{
    gboolean implied = is_implied(&spec->opentsdb, role);
    PsTableSpec *table = g_hash_table_lookup(by_name, ps_table_name_canonical(name));
    if (table == NULL && !implied)
        return TRUE;
    if (table == NULL) {
        table = ps_spec_add_table(spec, name, NULL);
        g_hash_table_insert(by_name, table->schema->name, table);
    }
    /* Outside an installation, a name such as "tsdb-uid" is only a hint. */
    if (table->role == PS_ROLE_UNDECLARED)
        table->role = role;
    if (!implied)
        return TRUE;
    if (table->role != role) {
        g_set_error(error, PS_ERROR, PS_ERROR_INPUT,
                    "it cannot be both OpenTSDB's %s table and have the role \"%s\"",
                    ps_role_names[role], ps_role_names[table->role]);
        return ps_table_spec_blame(table, error);
    }
    for (const char *const *family = families_by_role[role]; *family != NULL; family++)
        imply_family(&spec->opentsdb, table, *family);
    if (table->split.rule == PS_SPLIT_NONE && ps_role_is_keyed_by_metric(role))
        table->split.rule = PS_SPLIT_FITTING;
    return TRUE;
}

static gboolean place_roles(PsSpec *spec, GError **error)
{
    const PsOpenTsdb *opentsdb = &spec->opentsdb;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < spec->tables->len; i++) {
        PsTableSpec *table = spec->tables->pdata[i];
        const PsTableSpec *earlier = g_hash_table_lookup(by_name, table->schema->name);
        if (earlier != NULL) {
            g_set_error(error, PS_ERROR, PS_ERROR_INPUT, "it is listed twice, first at %s",
                        earlier->origin);
            return ps_table_spec_blame(table, error);
        }
        g_hash_table_insert(by_name, table->schema->name, table);
    }
    for (PsRole role = 0; role < PS_STANDARD_TABLES; role++)
        if (!place_role(spec, by_name, opentsdb->table_names[role], role, error))
            return FALSE;
    for (guint i = 0; i < opentsdb->rollup_tables->len; i++)
        if (!place_role(spec, by_name, opentsdb->rollup_tables->pdata[i], PS_ROLE_ROLLUP, error))
            return FALSE;
    return TRUE;
}

static gboolean check_table(const PsTableSpec *table, GError **error)
{
    const GPtrArray *families = table->schema->families;
    if (families->len == 0)
        return ps_fail(error, PS_ERROR_INPUT,
                       "HBase needs a column family: add families = ({ name = \"f\"; });");
    for (guint i = 0; i < families->len; i++) {
        const PsFamily *family = families->pdata[i];
        const char *ttl = g_tree_lookup(family->values, "TTL");
        if (!ps_check_family(family, error))
            return ps_fail_within(error, "family %s: ", family->name);
        if (table->role == PS_ROLE_UID && ttl != NULL && !g_str_equal(ttl, FOREVER))
            return ps_fail(error, PS_ERROR_INPUT,
                           "a TTL on OpenTSDB's UID table would lose every name, and with it all "
                           "the data; remove it from family %s",
                           family->name);
    }
    PsSplitRule rule = table->split.rule;
    if (rule == PS_SPLIT_SALT && table->role == PS_ROLE_META)
        return ps_fail(error, PS_ERROR_INPUT,
                       "the keys of OpenTSDB's meta table have no salt; split it by \"uid\"");
    if (ps_split_needs_layout(rule) && !ps_role_is_keyed_by_metric(table->role))
        return ps_fail(error, PS_ERROR_INPUT,
                       "its role is \"%s\", so its keys do not begin with a metric and it cannot "
                       "be split by \"%s\"",
                       ps_role_names[table->role], ps_split_rule_names[rule]);
    return TRUE;
}

static gboolean check_pins(const PsOpenTsdb *opentsdb, GError **error)
{
    const PsInventory *inventory = opentsdb->inventory;
    if (inventory == NULL)
        return ps_fail(error, PS_ERROR_INPUT, "assign_uids needs an inventory of the metrics");
    if (opentsdb->layout.random_metrics)
        return ps_fail(error, PS_ERROR_INPUT,
                       "assign_uids plans sequential UIDs, and contradicts random metrics; turn "
                       "one of them off");
    for (guint i = 0; i < inventory->metrics->len; i++) {
        const PsMetric *metric = ps_inventory_at(inventory, i);
        if (!ps_metric_check_accepted(metric->name, opentsdb->special_characters, error))
            return ps_fail_within(error, "%s:%u: ", inventory->source, metric->line);
    }
    return TRUE;
}

gboolean ps_spec_complete(PsSpec *spec, GError **error)
{
    const PsOpenTsdb *opentsdb = &spec->opentsdb;
    if ((opentsdb->assign_uids && !check_pins(opentsdb, error)) || !place_roles(spec, error))
        return FALSE;
    for (guint i = 0; i < spec->tables->len; i++) {
        PsTableSpec *table = spec->tables->pdata[i];
        if (table->role == PS_ROLE_UNDECLARED) {
            /* With an inventory, a lone table is the one that the load is meant for. */
            gboolean alone = opentsdb->inventory != NULL && opentsdb->conf_path == NULL &&
                             spec->tables->len == 1 + (guint)opentsdb->assign_uids;
            gboolean holds_points = ps_split_needs_layout(table->split.rule) || alone;
            table->role = holds_points ? PS_ROLE_DATA : PS_ROLE_NONE;
            if (holds_points && opentsdb->conf_path != NULL)
                ps_findings_add(spec->findings, PS_WARNING, "table-unused",
                                "%s: table %s is split for OpenTSDB, but %s does not name it: its "
                                "data table is %s",
                                table->origin, table->schema->name, opentsdb->conf_path,
                                opentsdb->table_names[PS_ROLE_DATA]);
        }
        if (!check_table(table, error))
            return ps_table_spec_blame(table, error);
    }
    return TRUE;
}

/* The highest UID once every metric of the inventory has one. */
static guint64 inventory_end(const PsInventory *inventory)
{
    PsWide end =
        (PsWide)ps_inventory_highest_uid(inventory) + ps_inventory_count_without_uid(inventory);
    return (guint64)MIN(end, G_MAXUINT64);
}

static gboolean fill_defaults(const PsOpenTsdb *opentsdb, const PsLayout *layout, PsSplit *split,
                              GError **error)
{
    if (split->rule == PS_SPLIT_KEYS || split->rule == PS_SPLIT_NONE) {
        split->regions = split->keys != NULL ? split->keys->len + 1 : 1;
        split->growth = opentsdb->split.growth; /* a frozen plan's, to explain its forecast */
        return TRUE;
    }
    if (split->regions == 0 && ps_split_needs_layout(split->rule))
        split->regions = opentsdb->split.regions;
    if (split->regions == 0 && ps_split_needs_layout(split->rule) &&
        (layout->salt_width > 0 || split->rule == PS_SPLIT_SALT))
        split->regions = layout->salt_buckets;
    if (split->regions == 0)
        return ps_fail(error, PS_ERROR_INPUT,
                       "how many regions? Give --regions N or `regions = N`%s",
                       split->rule == PS_SPLIT_UID && !split->range.given &&
                               !layout->random_metrics && opentsdb->inventory == NULL
                           ? ", and the metric UIDs to expect: --uid-range LAST or `range = [1, "
                             "LAST]`"
                           : "");
    if (split->rule == PS_SPLIT_LOAD && opentsdb->inventory == NULL)
        return ps_fail(
            error, PS_ERROR_INPUT,
            "a split by load needs an inventory: add opentsdb = { inventory = \"FILE\"; }");
    if (split->rule == PS_SPLIT_LOAD && !split->growth.given && opentsdb->split.growth.given)
        split->growth = opentsdb->split.growth;
    if (split->rule == PS_SPLIT_UID && !split->range.given)
        split->range = opentsdb->split.range;
    if (split->rule == PS_SPLIT_UID && !split->range.given && !layout->random_metrics &&
        opentsdb->inventory != NULL)
        split->range = (PsUidRange){TRUE, 1, inventory_end(opentsdb->inventory)};
    return TRUE;
}

static PsSplit fitting_data_split(const PsOpenTsdb *opentsdb)
{
    PsSplit split = opentsdb->split;
    const PsInventory *inventory = opentsdb->inventory;
    gboolean random = opentsdb->layout.random_metrics;
    if (!split.range.given && inventory != NULL &&
        (!random || ps_inventory_count_without_uid(inventory) == 0))
        split.rule = PS_SPLIT_LOAD;
    else if (split.range.given || random || opentsdb->layout.salt_width == 0)
        split.rule = PS_SPLIT_UID;
    else
        split.rule = PS_SPLIT_SALT;
    return split;
}

/* Turns the data table's split into the meta table's: the same metrics, without the salt. */
static void unsalt_split(const PsOpenTsdb *opentsdb, PsSplit *split, GPtrArray *notes)
{
    guint regions = split->regions;
    if (split->rule != PS_SPLIT_UID && split->rule != PS_SPLIT_LOAD) {
        *split = fitting_data_split(opentsdb);
        split->regions = regions;
    }
    PsWide metrics = (PsWide)ps_layout_last_uid(&opentsdb->layout) + 1;
    if (split->rule == PS_SPLIT_LOAD) {
        metrics = opentsdb->inventory->metrics->len;
    } else if (split->range.given) {
        metrics = (PsWide)(split->range.last - split->range.first) + 1;
    } else if (!opentsdb->layout.random_metrics) {
        *split = (PsSplit){PS_SPLIT_NONE, 1};
        if (regions > 1)
            ps_findings_add(notes, PS_NOTE, "meta-unsplit",
                            "its keys have no salt and the number of metrics is not known, so it "
                            "has one region; a UID range or an inventory would split it");
        return;
    }
    split->regions = (guint)MIN(regions, metrics);
}

gboolean ps_spec_resolve_split(const PsSpec *spec, const PsTableSpec *table, PsSplit *split,
                               GPtrArray *notes, GError **error)
{
    const PsOpenTsdb *opentsdb = &spec->opentsdb;
    if (table->split.rule != PS_SPLIT_FITTING) {
        PsLayout layout = ps_role_layout(table->role, &opentsdb->layout);
        *split = table->split;
        return fill_defaults(opentsdb, &layout, split, error);
    }
    const PsTableSpec *data = ps_spec_find_role(spec, PS_ROLE_DATA);
    *split = data->split.rule == PS_SPLIT_FITTING ? fitting_data_split(opentsdb) : data->split;
    if (!fill_defaults(opentsdb, &opentsdb->layout, split, error))
        return FALSE;
    if (table->role == PS_ROLE_META)
        unsalt_split(opentsdb, split, notes);
    return TRUE;
}
