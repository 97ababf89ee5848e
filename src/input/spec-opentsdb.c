#include "input/spec-opentsdb.h"

#include <string.h>

#include "input/inventory-file.h"
#include "input/opentsdb-conf.h"
#include "input/spec-schema.h"
#include "input/spec-split.h"
#include "model/schema-rules.h"
#include "model/setting.h"
#include "base/units.h"

/* Family settings may stand beside them. The tables come first, in the order of their roles. */
static const char *const own_settings[] = {
    "data_table",
    "uid_table",
    "tree_table",
    "meta_table",
    "conf",
    "metric_width",
    "tagk_width",
    "tagv_width",
    "salt_width",
    "salt_buckets",
    "random_metrics",
    "inventory",
    "allow_specialchars",
    "metrics",
    "assign_uids",
    "all_tables",
    "regions",
    "range",
    "growth",
    NULL,
};

static gboolean contradicts(PsNode node, const PsOpenTsdb *opentsdb, const char *conf_value,
                            GError **error)
{
    return ps_node_fail(node, error,
                        "this contradicts %s, under which OpenTSDB uses %.255s; correct one of "
                        "them",
                        opentsdb->conf_path, conf_value);
}

static gboolean read_width(PsNode node, const PsOpenTsdb *opentsdb, guint minimum, guint maximum,
                           guint *value, GError **error)
{
    guint before = *value;
    if (!ps_node_get_count(node, minimum, maximum, value, error))
        return FALSE;
    g_autofree char *text = g_strdup_printf("%u", before);
    return opentsdb->conf_path == NULL || *value == before ||
           contradicts(node, opentsdb, text, error);
}

static gboolean read_name(PsNode node, const PsOpenTsdb *opentsdb, char **value, GError **error)
{
    g_autofree char *before = g_strdup_printf("\"%s\"", *value);
    if (!ps_node_get_text(node, value, error))
        return FALSE;
    g_autofree char *after = g_strdup_printf("\"%s\"", *value);
    return opentsdb->conf_path == NULL || g_str_equal(before, after) ||
           contradicts(node, opentsdb, before, error);
}

static gboolean read_layout(PsNode group, PsSpec *spec, GError **error)
{
    PsOpenTsdb *opentsdb = &spec->opentsdb;
    PsLayout *layout = &opentsdb->layout;
    PsNode salt = ps_node_member(group, "salt_width");
    PsNode buckets = ps_node_member(group, "salt_buckets");
    PsNode random = ps_node_member(group, "random_metrics");
    gboolean was_random = layout->random_metrics;
    if (!read_width(ps_node_member(group, "metric_width"), opentsdb, 1, PS_MAX_WIDTH,
                    &layout->metric_width, error) ||
        !read_width(ps_node_member(group, "tagk_width"), opentsdb, 1, PS_MAX_WIDTH,
                    &layout->tagk_width, error) ||
        !read_width(ps_node_member(group, "tagv_width"), opentsdb, 1, PS_MAX_WIDTH,
                    &layout->tagv_width, error) ||
        !read_width(salt, opentsdb, 0, PS_MAX_WIDTH, &layout->salt_width, error) ||
        !read_width(buckets, opentsdb, 1, G_MAXINT32, &layout->salt_buckets, error) ||
        !ps_node_get_switch(random, &layout->random_metrics, error))
        return FALSE;
    if (opentsdb->conf_path != NULL && layout->random_metrics != was_random)
        return contradicts(random, opentsdb, was_random ? "true" : "false", error);
    if (ps_node_given(buckets) && !ps_node_given(salt) && opentsdb->conf_path == NULL)
        return ps_node_fail(buckets, error,
                            "keys get no salt without a width; add salt_width = 1, or 0 for none");
    return ps_layout_check(layout, error) ||
           ps_node_blame(ps_node_given(buckets) ? buckets : group, error);
}

static gboolean read_names(PsNode group, PsOpenTsdb *opentsdb, GError **error)
{
    for (PsRole role = 0; role < PS_STANDARD_TABLES; role++) {
        PsNode node = ps_node_member(group, own_settings[role]);
        if (!read_name(node, opentsdb, &opentsdb->table_names[role], error))
            return FALSE;
        if (ps_node_given(node) && !ps_check_table_name(opentsdb->table_names[role], error))
            return ps_node_blame(node, error);
    }
    PsNode special = ps_node_member(group, "allow_specialchars");
    return read_name(special, opentsdb, &opentsdb->special_characters, error) &&
           (g_utf8_validate(opentsdb->special_characters, -1, NULL) ||
            ps_node_fail(special, error, "it is not UTF-8 text"));
}

/* Leaves `input` NULL when neither the flag nor the spec names a file. */
static gboolean open_named(const char *flag, PsNode node, PsInput **input, GError **error)
{
    g_autofree char *path = NULL;
    if (!ps_node_get_path(node, &path, error))
        return FALSE;
    if (flag == NULL && path == NULL)
        return TRUE;
    *input = ps_input_open(flag != NULL ? flag : path, error);
    return *input != NULL || (flag == NULL && ps_node_blame(node, error));
}

/* "NAME UID LOAD". A name may hold spaces. */
static gboolean parse_listed_metric(char *text, guint width, PsMetric *metric, GError **error)
{
    char *load = strrchr(text, ' ');
    char *uid = load != NULL ? memrchr(text, ' ', load - text) : NULL;
    if (uid == NULL)
        return ps_fail(error, PS_ERROR_INPUT, "expected \"NAME UID LOAD\"");
    *load++ = *uid++ = '\0';
    metric->name = text;
    if (!ps_uid_parse(uid, width, &metric->uid, error) ||
        !ps_parse_count(load, &metric->load, error))
        return FALSE;
    if (metric->load >= PS_LOAD_LIMIT)
        return ps_fail(error, PS_ERROR_LIMIT, "a load has at most %d digits here", PS_LOAD_DIGITS);
    return ps_metric_check_storable(text, error);
}

static gboolean read_listed_metrics(PsNode list, const char *file, PsOpenTsdb *opentsdb,
                                    GError **error)
{
    PsInventory *inventory = opentsdb->inventory = ps_inventory_new(file);
    inventory->has_loads = TRUE;
    for (guint i = 0; i < ps_node_count_elements(list); i++) {
        PsNode node = ps_node_element(list, i);
        PsMetric metric = {.line = ps_node_line(node)};
        g_autofree char *text = NULL;
        if (!ps_node_get_text(node, &text, error))
            return FALSE;
        if (!parse_listed_metric(text, opentsdb->layout.metric_width, &metric, error) ||
            !ps_inventory_add(inventory, metric, error))
            return ps_node_blame(node, error);
    }
    return ps_inventory_check(inventory, error);
}

static gboolean read_inventory(PsNode group, const PsSources *sources, PsOpenTsdb *opentsdb,
                               GError **error)
{
    PsNode listed = ps_node_member(group, "metrics");
    g_autoptr(PsInput) input = NULL;
    if (!ps_node_get_switch(ps_node_member(group, "assign_uids"), &opentsdb->assign_uids, error) ||
        !open_named(sources->inventory_path, ps_node_member(group, "inventory"), &input, error))
        return FALSE;
    opentsdb->assign_uids |= sources->assign_uids;
    if (ps_node_given(listed) && input != NULL)
        return ps_node_fail(listed, error, "give either `metrics` or an inventory");
    if (ps_node_given(listed))
        return read_listed_metrics(listed, ps_input_name(sources->spec), opentsdb, error);
    if (input != NULL)
        opentsdb->inventory = ps_inventory_file_read(input, opentsdb->layout.metric_width, error);
    return input == NULL || opentsdb->inventory != NULL;
}

static gboolean choose_implied(PsNode group, const PsSources *sources, PsSpec *spec, GError **error)
{
    PsOpenTsdb *opentsdb = &spec->opentsdb;
    gboolean all = opentsdb->conf_path != NULL || (ps_node_given(group) && spec->tables->len == 0);
    if (!ps_node_get_switch(ps_node_member(group, "all_tables"), &all, error))
        return FALSE;
    opentsdb->implied = all                     ? PS_IMPLY_ALL_TABLES
                        : sources->spec == NULL ? PS_IMPLY_DATA_TABLE
                                                : PS_IMPLY_NOTHING;
    if (opentsdb->implied == PS_IMPLY_NOTHING && g_tree_nnodes(opentsdb->family_values) > 0)
        return ps_node_fail(group, error,
                            "family settings here are for the tables that OpenTSDB implies; add "
                            "all_tables = true, or move them to `families`");
    return TRUE;
}

static gboolean apply_flags(const PsSources *sources, PsOpenTsdb *opentsdb, GError **error)
{
    if (sources->regions != 0)
        opentsdb->split.regions = sources->regions;
    if (sources->range.given)
        opentsdb->split.range = sources->range;
    if (sources->data_table != NULL) {
        if (!ps_check_table_name(sources->data_table, error))
            return ps_fail_within(error, "--table: ");
        g_free(opentsdb->table_names[PS_ROLE_DATA]);
        opentsdb->table_names[PS_ROLE_DATA] = g_strdup(sources->data_table);
    }
    if (sources->compression != NULL) {
        const PsSetting *setting = ps_setting_by_name(ps_family_settings, "compression");
        g_autofree char *codec = ps_setting_parse(setting, sources->compression, error);
        if (codec == NULL)
            return ps_fail_within(error, "--compression: ");
        ps_values_set(opentsdb->family_values, setting->key, codec);
    }
    return TRUE;
}

gboolean ps_read_opentsdb(PsNode group, const PsSources *sources, PsSpec *spec, GError **error)
{
    PsOpenTsdb *opentsdb = &spec->opentsdb;
    g_autoptr(PsInput) conf = NULL;
    opentsdb->declared = ps_node_given(group);
    return ps_read_family_settings(group, own_settings, opentsdb->family_values, error) &&
           open_named(sources->conf_path, ps_node_member(group, "conf"), &conf, error) &&
           (conf == NULL || ps_opentsdb_conf_read(conf, spec, error)) &&
           read_layout(group, spec, error) && read_names(group, opentsdb, error) &&
           ps_read_split_size(group, &opentsdb->split, error) &&
           choose_implied(group, sources, spec, error) && apply_flags(sources, opentsdb, error) &&
           (sources->skip_inventory || read_inventory(group, sources, opentsdb, error));
}
