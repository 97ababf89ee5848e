#include "cluster/thrift/descriptor.h"

#include "model/setting.h"
#include "cluster/thrift/structs.h"

HbTTableName *ps_table_name_to_thrift(const char *name)
{
    g_autofree char *namespace = ps_table_name_namespace(name);
    HbTTableName *out = g_object_new(HB_TYPE_T_TABLE_NAME, NULL);
    out->ns = ps_binary_from_text(namespace != NULL ? namespace : "default");
    out->__isset_ns = TRUE;
    out->qualifier = ps_binary_from_text(ps_table_name_qualifier(name));
    return out;
}

char *ps_table_name_from_thrift(const HbTTableName *name)
{
    g_autofree char *namespace = ps_binary_to_text(name->ns);
    g_autofree char *qualifier = ps_binary_to_text(name->qualifier);
    if (namespace[0] == '\0' || g_str_equal(namespace, "default"))
        return g_steal_pointer(&qualifier);
    return g_strconcat(namespace, ":", qualifier, NULL);
}

/* FALSE where the gateway's field cannot hold `stored`. */
static gboolean encode(const PsSetting *setting, const char *stored, int *value)
{
    if (setting->kind == PS_SETTING_SWITCH) {
        *value = g_ascii_strcasecmp(stored, "true") == 0;
        return *value || g_ascii_strcasecmp(stored, "false") == 0;
    }
    if (setting->choices != NULL) {
        const PsChoice *choice = setting->choices;
        while (choice->stored != NULL && g_ascii_strcasecmp(choice->stored, stored) != 0)
            choice++;
        *value = choice->thrift_value;
        return choice->stored != NULL && *value != PS_NO_THRIFT_VALUE;
    }
    guint64 number = 0;
    gboolean fits = g_ascii_string_to_unsigned(stored, 10, setting->minimum,
                                               MIN(setting->maximum, G_MAXINT32), &number, NULL);
    *value = (int)number;
    return fits;
}

/* NULL for a value that a later HBase has added to an enum. */
static char *decode(const PsSetting *setting, int value)
{
    if (setting->kind == PS_SETTING_SWITCH)
        return g_strdup(value ? "true" : "false");
    if (setting->choices == NULL)
        return g_strdup_printf("%d", value);
    for (const PsChoice *choice = setting->choices; choice->stored != NULL; choice++)
        if (choice->thrift_value == value && value != PS_NO_THRIFT_VALUE)
            return g_strdup(choice->stored);
    return NULL;
}

/* A typed field where there is one, since a framed gateway cannot corrupt those. */
static void put_values(gpointer descriptor, GHashTable *attributes, GTree *values,
                       const PsSetting *settings)
{
    for (GTreeNode *node = g_tree_node_first(values); node != NULL; node = g_tree_node_next(node)) {
        const char *key = g_tree_node_key(node);
        const char *stored = g_tree_node_value(node);
        const PsSetting *setting = settings != NULL ? ps_setting_by_key(settings, key) : NULL;
        int value = 0;
        if (setting != NULL && setting->thrift_field != NULL && encode(setting, stored, &value))
            g_object_set(descriptor, setting->thrift_field, value, NULL);
        else
            g_hash_table_insert(attributes, g_strdup(key), g_strdup(stored));
    }
}

static HbTColumnFamilyDescriptor *family_to_thrift(const PsFamily *family)
{
    HbTColumnFamilyDescriptor *out = g_object_new(HB_TYPE_T_COLUMN_FAMILY_DESCRIPTOR, NULL);
    out->name = ps_binary_from_text(family->name);
    put_values(out, out->attributes, family->values, ps_family_settings);
    out->__isset_attributes = g_hash_table_size(out->attributes) > 0;
    put_values(out, out->configuration, family->configuration, NULL);
    out->__isset_configuration = g_hash_table_size(out->configuration) > 0;
    return out;
}

HbTTableDescriptor *ps_schema_to_thrift(const PsSchema *schema)
{
    HbTTableDescriptor *out = g_object_new(HB_TYPE_T_TABLE_DESCRIPTOR, NULL);
    g_object_unref(out->tableName);
    out->tableName = ps_table_name_to_thrift(schema->name);
    for (guint i = 0; i < schema->families->len; i++)
        g_ptr_array_add(out->columns, family_to_thrift(schema->families->pdata[i]));
    out->__isset_columns = TRUE;
    put_values(out, out->attributes, schema->values, ps_table_settings);
    out->__isset_attributes = g_hash_table_size(out->attributes) > 0;
    return out;
}

static void copy_attribute(gpointer key, gpointer value, gpointer values)
{
    ps_values_set(values, key, value);
}

/* The attribute wins: the typed field says NONE for a codec that its enum lacks. */
static void get_values(gpointer descriptor, GHashTable *attributes, GTree *values,
                       const PsSetting *settings)
{
    g_hash_table_foreach(attributes, copy_attribute, values);
    for (const PsSetting *setting = settings; setting->name != NULL; setting++) {
        if (setting->thrift_field == NULL || g_hash_table_contains(attributes, setting->key))
            continue;
        int value = 0;
        g_object_get(descriptor, setting->thrift_field, &value, NULL);
        g_autofree char *stored = decode(setting, value);
        if (stored != NULL)
            ps_values_set(values, setting->key, stored);
    }
}

PsSchema *ps_schema_from_thrift(HbTTableDescriptor *descriptor)
{
    g_autofree char *name = ps_table_name_from_thrift(descriptor->tableName);
    PsSchema *schema = ps_schema_new(name);
    get_values(descriptor, descriptor->attributes, schema->values, ps_table_settings);
    for (guint i = 0; i < descriptor->columns->len; i++) {
        HbTColumnFamilyDescriptor *column = descriptor->columns->pdata[i];
        g_autofree char *family_name = ps_binary_to_text(column->name);
        PsFamily *family = ps_schema_add_family(schema, family_name);
        get_values(column, column->attributes, family->values, ps_family_settings);
        g_hash_table_foreach(column->configuration, copy_attribute, family->configuration);
    }
    return schema;
}
