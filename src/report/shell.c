#include "report/shell.h"

/* Every version of the shell takes these by name. The rest goes in as METADATA, which HBase stores
 * in the same place. */
static const char *const named_family_keys[] = {
    "BLOCKCACHE",          "BLOCKSIZE", "BLOOMFILTER",        "COMPRESSION",
    "DATA_BLOCK_ENCODING", "IN_MEMORY", "KEEP_DELETED_CELLS", "MIN_VERSIONS",
    "REPLICATION_SCOPE",   "TTL",       "VERSIONS",           NULL,
};

static gboolean is_printable_ascii(const char *text)
{
    while (g_ascii_isprint(*text))
        text++;
    return *text == '\0';
}

/* Always ASCII, since the shell reads its input in the locale's encoding. */
static void write_string(FILE *file, const char *text)
{
    if (is_printable_ascii(text)) {
        fputc('\'', file);
        for (; *text != '\0'; text++)
            fprintf(file, "%s%c", *text == '\'' || *text == '\\' ? "\\" : "", *text);
        fputc('\'', file);
        return;
    }
    gboolean is_utf8 = g_utf8_validate(text, -1, NULL);
    fputc('"', file);
    for (; *text != '\0'; text = is_utf8 ? g_utf8_next_char(text) : text + 1) {
        if (g_ascii_isalnum(*text))
            fputc(*text, file);
        else if (is_utf8)
            fprintf(file, "\\u{%X}", g_utf8_get_char(text));
        else
            fprintf(file, "\\x%02X", (guchar)*text);
    }
    fputc('"', file);
}

/* Writes `before` and `after` only if any value is not among `except`. */
static void write_values(FILE *file, const char *before, GTree *values, const char *const *except,
                         const char *after)
{
    gboolean any = FALSE;
    for (GTreeNode *node = g_tree_node_first(values); node != NULL; node = g_tree_node_next(node)) {
        if (except != NULL && g_strv_contains(except, g_tree_node_key(node)))
            continue;
        fputs(any ? ", " : before, file);
        write_string(file, g_tree_node_key(node));
        fputs(" => ", file);
        write_string(file, g_tree_node_value(node));
        any = TRUE;
    }
    if (any)
        fputs(after, file);
}

static void write_family(FILE *file, const PsFamily *family)
{
    fputs(",\n  {NAME => ", file);
    write_string(file, family->name);
    for (const char *const *key = named_family_keys; *key != NULL; key++) {
        const char *value = g_tree_lookup(family->values, *key);
        if (value != NULL) {
            fprintf(file, ", %s => ", *key);
            write_string(file, value);
        }
    }
    write_values(file, ", METADATA => {", family->values, named_family_keys, "}");
    write_values(file, ", CONFIGURATION => {", family->configuration, NULL, "}");
    fputc('}', file);
}

static void write_create(FILE *file, const PsTableResult *table)
{
    fputs("create ", file);
    write_string(file, table->schema->name);
    for (guint i = 0; i < table->schema->families->len; i++)
        write_family(file, table->schema->families->pdata[i]);
    write_values(file, ",\n  {METADATA => {", table->schema->values, NULL, "}}");
    /* Only in single quotes do the escapes reach HBase's own decoder. */
    for (guint i = 0; i < table->splits->len; i++) {
        g_autofree char *key = ps_key_format(table->splits->pdata[i], table->style);
        fprintf(file, ",\n%s    '%s'", i == 0 ? "  {SPLITS => [\n" : "", key);
    }
    fputs(table->splits->len > 0 ? "\n  ]}\n" : "\n", file);
}

void ps_report_shell(FILE *file, const PsResult *result)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < result->tables->len; i++) {
        const PsTableResult *table = result->tables->pdata[i];
        char *name = ps_table_name_namespace(table->schema->name);
        if (name != NULL && g_hash_table_add(seen, name)) {
            fputs("create_namespace ", file);
            write_string(file, name);
            fputs(" unless @shell.admin.list_namespace.include?(", file);
            write_string(file, name);
            fputs(")\n", file);
        }
        write_create(file, table);
    }
}

void ps_report_keys(FILE *file, const PsTableResult *table)
{
    for (guint i = 0; i < table->splits->len; i++) {
        g_autofree char *key = ps_key_format(table->splits->pdata[i], table->style);
        fprintf(file, "%s\n", key);
    }
}

void ps_report_better_cuts(FILE *file, const PsTableResult *table, const char *indent)
{
    /* Unlike `create`, `split` decodes no escapes, so here Ruby must: in double quotes. */
    for (guint i = 0; table->audit != NULL && i < table->audit->better_cuts->len; i++) {
        g_autofree char *key = ps_key_format(table->audit->better_cuts->pdata[i], PS_KEY_BINARY);
        fprintf(file, "%ssplit ", indent);
        write_string(file, table->schema->name);
        fprintf(file, ", \"%s\"\n", key);
    }
}
