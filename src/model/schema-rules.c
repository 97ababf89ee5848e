#include "model/schema-rules.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "model/setting.h"

#define LONGEST_DIRECTORY_NAME 255
#define LONGEST_FAMILY_NAME 127 /* a cell holds the length in a signed byte */
#define LAST_JAVA_CHAR 0xFFFF
#define BLOOM_PREFIX_KEY "RowPrefixBloomFilter.prefix_length"
#define POLICY_KEY "hbase.hstore.defaultengine.compactionpolicy.class"
#define FIFO_POLICY "org.apache.hadoop.hbase.regionserver.compactions.FIFOCompactionPolicy"
#define BLOCKING_KEY "hbase.hstore.blockingStoreFiles"
#define FIFO_FILES 1000

static gboolean check_name_part(const char *what, const char *part, const char *punctuation,
                                GError **error)
{
    if (*part == '\0')
        return ps_fail(error, PS_ERROR_INPUT, "the %s is empty", what);
    if (strlen(part) > LONGEST_DIRECTORY_NAME)
        return ps_fail(error, PS_ERROR_INPUT, "the %s is longer than %d bytes", what,
                       LONGEST_DIRECTORY_NAME);
    if (!g_utf8_validate(part, -1, NULL))
        return ps_fail(error, PS_ERROR_INPUT, "the %s \"%s\" is not UTF-8 text", what, part);
    for (const char *at = part; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        gboolean alphanumeric = g_unichar_isalpha(character) || g_unichar_isdigit(character);
        if ((!alphanumeric || character > LAST_JAVA_CHAR) && strchr(punctuation, *at) == NULL)
            return ps_fail(error, PS_ERROR_INPUT,
                           "the %s \"%s\" has \"%.*s\"; HBase allows only letters, digits and %s",
                           what, part, (int)(g_utf8_next_char(at) - at), at, punctuation);
    }
    return TRUE;
}

gboolean ps_check_namespace_name(const char *name, GError **error)
{
    if (!check_name_part("namespace", name, "_", error))
        return FALSE;
    if (g_str_equal(name, "hbase"))
        return ps_fail(error, PS_ERROR_INPUT, "the namespace \"hbase\" is for HBase's own tables");
    if (g_str_equal(name, "zookeeper"))
        return ps_fail(error, PS_ERROR_INPUT, "HBase reserves the namespace \"zookeeper\"");
    return TRUE;
}

gboolean ps_check_table_name(const char *name, GError **error)
{
    g_autofree char *namespace = ps_table_name_namespace(name);
    const char *qualifier = ps_table_name_qualifier(name);
    if ((namespace != NULL && !ps_check_namespace_name(namespace, error)) ||
        !check_name_part("table name", qualifier, "_-.", error))
        return FALSE;
    if (*qualifier == '.' || *qualifier == '-')
        return ps_fail(error, PS_ERROR_INPUT, "the table name \"%s\" may not start with \"%c\"",
                       qualifier, *qualifier);
    if (g_str_equal(qualifier, "zookeeper"))
        return ps_fail(error, PS_ERROR_INPUT, "HBase reserves the table name \"zookeeper\"");
    return TRUE;
}

gboolean ps_check_family_name(const char *name, GError **error)
{
    if (*name == '\0')
        return ps_fail(error, PS_ERROR_INPUT, "the family name is empty");
    if (strlen(name) > LONGEST_FAMILY_NAME)
        return ps_fail(error, PS_ERROR_INPUT, "the family name is longer than %d bytes",
                       LONGEST_FAMILY_NAME);
    if (*name == '.')
        return ps_fail(error, PS_ERROR_INPUT, "the family name \"%s\" may not start with \".\"",
                       name);
    if (g_str_equal(name, "recovered.edits"))
        return ps_fail(error, PS_ERROR_INPUT, "HBase reserves the family name \"%s\"", name);
    for (const char *at = name; *at != '\0'; at++)
        if (g_ascii_iscntrl(*at) || strchr(":\\/", *at) != NULL)
            return ps_fail(error, PS_ERROR_INPUT,
                           "the family name \"%s\" has \"%c\"; HBase allows no control character, "
                           "colon, slash or backslash",
                           name, *at);
    return TRUE;
}

static guint64 number_or(GTree *values, const char *key, guint64 fallback)
{
    const char *text = g_tree_lookup(values, key);
    guint64 number = 0;
    return text != NULL && ps_parse_count(text, &number, NULL) ? number : fallback;
}

/* A family's configuration wins over its table's values. */
static GTree *values_with(const PsSchema *schema, const PsFamily *family, const char *key)
{
    return g_tree_lookup(family->configuration, key) != NULL ? family->configuration
                                                             : schema->values;
}

static gboolean check_fifo(const PsSchema *schema, const PsFamily *family, GError **error)
{
    const char *policy = g_tree_lookup(values_with(schema, family, POLICY_KEY), POLICY_KEY);
    if (g_strcmp0(policy, FIFO_POLICY) != 0)
        return TRUE;
    if (number_or(family->values, "TTL", G_MAXINT32) == G_MAXINT32 ||
        number_or(family->values, "MIN_VERSIONS", 0) > 0)
        return ps_fail(error, PS_ERROR_INPUT,
                       "HBase allows FIFO compaction only with a ttl and without min_versions");
    /* Where the spec is silent, hbase-site.xml may allow enough files. */
    if (number_or(values_with(schema, family, BLOCKING_KEY), BLOCKING_KEY, FIFO_FILES) < FIFO_FILES)
        return ps_fail(error, PS_ERROR_INPUT,
                       "HBase allows FIFO compaction only with a " BLOCKING_KEY " of %d or more",
                       FIFO_FILES);
    return TRUE;
}

gboolean ps_check_family(const PsSchema *schema, const PsFamily *family, GError **error)
{
    guint64 versions = number_or(family->values, "VERSIONS", 1);
    guint64 minimum = number_or(family->values, "MIN_VERSIONS", 0);
    if (minimum > versions)
        return ps_fail(error, PS_ERROR_INPUT,
                       "min_versions, %" G_GUINT64_FORMAT
                       ", is more than versions, %" G_GUINT64_FORMAT,
                       minimum, versions);
    if (g_strcmp0(g_tree_lookup(family->values, "BLOOMFILTER"), "ROWPREFIX_FIXED_LENGTH") == 0 &&
        number_or(family->configuration, BLOOM_PREFIX_KEY, 0) == 0)
        return ps_fail(error, PS_ERROR_INPUT,
                       "this bloom filter needs its length: add configuration = "
                       "[\"" BLOOM_PREFIX_KEY "=N\"] to the family");
    return check_fifo(schema, family, error);
}

static gboolean values_are_stock(GTree *values, const PsSetting *settings)
{
    static const char *const built_in_codecs[] = {"NONE", "GZ", NULL};
    for (GTreeNode *node = g_tree_node_first(values); node != NULL; node = g_tree_node_next(node)) {
        const char *key = g_tree_node_key(node);
        const char *value = g_tree_node_value(node);
        const PsSetting *setting = ps_setting_by_key(settings, key);
        if (setting == NULL)
            return FALSE;
        if (g_str_equal(key, "COMPRESSION") && !g_strv_contains(built_in_codecs, value))
            return FALSE;
        if (setting->kind == PS_SETTING_CLASS && ps_setting_find_choice(setting, value) == NULL)
            return FALSE;
    }
    return TRUE;
}

gboolean ps_schema_is_stock(const PsSchema *schema)
{
    for (guint i = 0; i < schema->families->len; i++) {
        const PsFamily *family = schema->families->pdata[i];
        if (!values_are_stock(family->values, ps_family_settings) ||
            g_tree_nnodes(family->configuration) > 0)
            return FALSE;
    }
    return values_are_stock(schema->values, ps_table_settings);
}
