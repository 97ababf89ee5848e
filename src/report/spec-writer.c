#include "report/spec-writer.h"

#include <string.h>

#include "input/spec-lexer.h"
#include "input/spec-node.h"
#include "model/setting.h"
#include "base/text.h"

typedef struct {
    GString *out;
    PsTableResult *table;
    gboolean is_live; /* HBase reports every default, which would bury what matters */
} Writer;

/* Always shown for a live family, as the settings that people look for. */
static const char *const headline_keys[] = {"VERSIONS", "COMPRESSION",         "BLOOMFILTER",
                                            "TTL",      "DATA_BLOCK_ENCODING", NULL};

static void append_escaped(GString *out, const char *text, gboolean escape_equals)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_printf(plain, "\\%c", *at);
        else if ((*at == '=' && escape_equals) || (*at == ' ' && (at == text || at[1] == '\0')))
            g_string_append_printf(plain, "\\x%02X", *at);
        else
            g_string_append_c(plain, *at);
    }
    ps_text_append_printable(out, plain->str);
}

void ps_spec_append_string(GString *out, const char *text)
{
    append_escaped(g_string_append_c(out, '"'), text, FALSE);
    g_string_append_c(out, '"');
}

static void append_text_setting(GString *out, const char *indent, const char *name,
                                const char *text)
{
    g_string_append_printf(out, "%s%s = ", indent, name);
    ps_spec_append_string(out, text);
    g_string_append(out, ";\n");
}

static void warn_left_out(const Writer *writer, const char *key, const char *value)
{
    ps_findings_add(writer->table->findings, PS_WARNING, "setting-left-out",
                    "%.100s is \"%.100s\", which a spec cannot say; the export leaves it out", key,
                    value);
}

static gboolean is_worth_writing(const Writer *writer, const PsSetting *setting, const char *stored)
{
    return !writer->is_live || g_strv_contains(headline_keys, setting->key) ||
           setting->default_value == NULL ||
           !ps_setting_same(setting, setting->default_value, stored);
}

/* Gives " name = value;" for each named setting. */
static GString *format_settings(const Writer *writer, GTree *values, const PsSetting *settings)
{
    GString *out = g_string_new(NULL);
    for (const PsSetting *setting = settings; setting->name != NULL; setting++) {
        const char *stored = g_tree_lookup(values, setting->key);
        if (stored == NULL || !is_worth_writing(writer, setting, stored))
            continue;
        g_autofree char *text = ps_setting_format(setting, stored);
        g_autofree char *again = ps_setting_parse(setting, text, NULL);
        if (again == NULL || !ps_setting_same(setting, again, stored)) {
            warn_left_out(writer, setting->key, stored);
            continue;
        }
        g_string_append_printf(out, " %s = ", setting->name);
        if (setting->kind == PS_SETTING_COUNT || setting->kind == PS_SETTING_SWITCH)
            g_string_append(out, text);
        else
            ps_spec_append_string(out, text);
        g_string_append_c(out, ';');
    }
    return out;
}

/* Gives `before`, the list of what `settings` has no name for, and ";"; or nothing. */
static void append_attributes(const Writer *writer, const char *before, GTree *values,
                              const PsSetting *settings)
{
    GString *out = writer->out;
    guint count = 0;
    for (GTreeNode *node = g_tree_node_first(values); node != NULL; node = g_tree_node_next(node)) {
        const char *key = g_tree_node_key(node);
        const char *value = g_tree_node_value(node);
        if ((settings != NULL && ps_setting_by_key(settings, key) != NULL) ||
            (writer->is_live && ps_setting_is_internal(key, value)))
            continue;
        if (*key == '\0' || *value == '\0') {
            warn_left_out(writer, key, value);
            continue;
        }
        g_string_append_printf(out, "%s \"", count++ == 0 ? before : ",");
        append_escaped(out, key, TRUE);
        append_escaped(g_string_append_c(out, '='), value, FALSE);
        g_string_append_c(out, '"');
    }
    g_string_append(out, count > 0 ? " ];" : "");
}

static void append_families(const Writer *writer, const GPtrArray *families)
{
    GString *out = g_string_append(writer->out, "    families = (\n");
    for (guint i = 0; i < families->len; i++) {
        const PsFamily *family = families->pdata[i];
        g_autoptr(GString) settings = format_settings(writer, family->values, ps_family_settings);
        ps_spec_append_string(g_string_append(out, "      { name = "), family->name);
        g_string_append_printf(out, ";%s", settings->str);
        append_attributes(writer, "\n        attributes = [", family->values, ps_family_settings);
        append_attributes(writer, "\n        configuration = [", family->configuration, NULL);
        g_string_append(out, i + 1 < families->len ? " },\n" : " }\n");
    }
    g_string_append(out, "    );");
}

/* One key a line, so that a review shows just the keys that changed. */
static void append_split(GString *out, const PsTableResult *table)
{
    if (table->splits->len == 0)
        return;
    g_string_append(out, "\n    split = {\n      by = \"keys\";\n      keys = [\n");
    for (guint i = 0; i < table->splits->len; i++) {
        ps_key_append(g_string_append(out, "        \""), table->splits->pdata[i], table->style);
        g_string_append(out, i + 1 < table->splits->len ? "\",\n" : "\"\n");
    }
    g_string_append(out, "      ];\n    };");
}

static void append_table(const Writer *writer, gboolean with_role)
{
    GString *out = g_string_append(writer->out, "  {\n");
    const PsSchema *schema = writer->table->schema;
    append_text_setting(out, "    ", "name", schema->name);
    if (with_role)
        append_text_setting(out, "    ", "role", ps_role_names[writer->table->role]);
    append_families(writer, schema->families);
    g_autoptr(GString) settings = format_settings(writer, schema->values, ps_table_settings);
    if (settings->len > 0)
        g_string_append_printf(out, "\n    settings = {%s };", settings->str);
    append_attributes(writer, "\n    attributes = [", schema->values, ps_table_settings);
    append_split(out, writer->table);
    g_string_append(out, "\n  }");
}

static char *finish_with_tables(GString *text, const PsResult *result, gboolean are_live,
                                gboolean with_roles, GError **error)
{
    g_autoptr(GString) out = g_string_append(text, "tables = (\n");
    guint64 values = result->pins.table != NULL ? result->pins.inventory->metrics->len : 0;
    for (guint i = 0; i < result->tables->len; i++) {
        PsTableResult *table = result->tables->pdata[i];
        append_table(&(Writer){out, table, are_live}, with_roles);
        g_string_append(out, i + 1 < result->tables->len ? ",\n" : "\n");
        values += table->splits->len;
    }
    g_string_append(out, ");\n");
    if (out->len > PS_MAX_SPEC_MIB << 20 || values > PS_MAX_VALUES / 4 * 3)
        return ps_fail_null(error, PS_ERROR_LIMIT,
                            "the spec would pass %d MiB or %d keys and metrics, and could not be "
                            "read back; narrow it with --table",
                            PS_MAX_SPEC_MIB, PS_MAX_VALUES / 4 * 3);
    return g_string_free(g_steal_pointer(&out), FALSE);
}

static void append_pins(GString *out, const PsResult *result)
{
    const PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    const PsInventory *inventory = opentsdb->inventory;
    if (*opentsdb->special_characters != '\0')
        append_text_setting(out, "  ", "allow_specialchars", opentsdb->special_characters);
    for (guint i = 0; i < result->tables->len; i++) {
        const PsTableResult *table = result->tables->pdata[i];
        PsGrowth growth = table->split.growth;
        if (table->role == PS_ROLE_DATA && growth.amount > 0) {
            g_string_append_printf(out, "  growth = \"%" G_GUINT64_FORMAT "%s\";\n", growth.amount,
                                   growth.is_percentage ? "%" : "");
            break;
        }
    }
    g_string_append(out, "  assign_uids = true;\n  metrics = [  # name, UID and load\n");
    for (guint i = 0; i < inventory->metrics->len; i++) {
        const PsMetric *metric = ps_inventory_at(inventory, i);
        append_escaped(g_string_append(out, "    \""), metric->name, FALSE);
        g_string_append_printf(out, " %s %" G_GUINT64_FORMAT "\"%s\n",
                               ps_uid_format(metric->uid, opentsdb->layout.metric_width).text,
                               metric->load, i + 1 < inventory->metrics->len ? "," : "");
    }
    g_string_append(out, "  ];\n");
}

static void append_opentsdb(GString *out, const PsResult *result)
{
    const PsOpenTsdb *opentsdb = &result->spec->opentsdb;
    const PsLayout *layout = &opentsdb->layout;
    g_string_append_printf(out,
                           "opentsdb = {\n"
                           "  metric_width = %u; tagk_width = %u; tagv_width = %u;\n"
                           "  salt_width = %u; salt_buckets = %u; random_metrics = %s;\n",
                           layout->metric_width, layout->tagk_width, layout->tagv_width,
                           layout->salt_width, layout->salt_buckets,
                           layout->random_metrics ? "true" : "false");
    append_text_setting(out, "  ", "uid_table", opentsdb->table_names[PS_ROLE_UID]);
    if (result->pins.table != NULL)
        append_pins(out, result);
    g_string_append(out, "};\n\n");
}

char *ps_spec_write_frozen(const PsResult *result, GError **error)
{
    GString *out =
        g_string_new("# A frozen plan: it gives the same keys without any other file.\n\n");
    if (result->spec->server != NULL) {
        append_text_setting(out, "", "server", result->spec->server);
        g_string_append_c(out, '\n');
    }
    gboolean for_opentsdb = FALSE;
    for (guint i = 0; i < result->tables->len; i++)
        for_opentsdb |= ((const PsTableResult *)result->tables->pdata[i])->role != PS_ROLE_NONE;
    if (for_opentsdb)
        append_opentsdb(out, result);
    return finish_with_tables(out, result, FALSE, for_opentsdb, error);
}

char *ps_spec_write_export(const PsResult *result, GError **error)
{
    return finish_with_tables(g_string_new(NULL), result, TRUE, FALSE, error);
}
