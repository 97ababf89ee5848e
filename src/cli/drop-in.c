#include "cli/drop-in.h"

#include <string.h>

#define SPEC_SAYS "the spec says "

static gboolean is_set(const char *variable)
{
    const char *value = g_getenv(variable);
    return value != NULL && *value != '\0';
}

gboolean ps_drop_in_is_running(void)
{
    return is_set("HBASE_PRESPLIT_DROP_IN");
}

const char *ps_drop_in_conf_folder(void)
{
    if (!ps_drop_in_is_running())
        return NULL;
    if (is_set("HBASE_CONF_DIR"))
        return g_getenv("HBASE_CONF_DIR");
    if (!is_set("HBASE_HOME"))
        return NULL;
    g_autofree char *folder = g_build_filename(g_getenv("HBASE_HOME"), "conf", NULL);
    return g_intern_string(folder);
}

/* Returns the variable that decides the finding's setting, or NULL. */
static const char *variable_for(const PsTableResult *table, const PsFinding *finding)
{
    static const char *const namesakes[] = {"COMPRESSION", "BLOOMFILTER", "DATA_BLOCK_ENCODING",
                                            NULL};
    if (finding->family == NULL || finding->key == NULL || finding->actual == NULL)
        return NULL;
    if (g_str_equal(finding->key, "TTL"))
        return table->role == PS_ROLE_DATA ? "TSDB_TTL" : NULL;
    return g_strv_contains(namesakes, finding->key) ? finding->key : NULL;
}

static void reword(const PsTableResult *table, PsFinding *finding)
{
    const char *variable = variable_for(table, finding);
    GString *message = g_string_new(finding->message);
    if (variable != NULL && strstr(message->str, SPEC_SAYS) != NULL) {
        g_autofree char *says = g_strdup_printf(
            is_set(variable) ? "$%s says " : "$%s is unset, which means ", variable);
        g_string_replace(message, SPEC_SAYS, says, 1);
        g_string_append_printf(message, "; to keep it, run with %s=%s", variable, finding->actual);
    }
    g_string_replace(message, "the spec", "create_table.sh", 0);
    g_free(finding->message);
    finding->message = g_string_free(message, FALSE);
}

void ps_drop_in_reword(PsResult *result)
{
    for (guint i = 0; ps_drop_in_is_running() && i < result->tables->len; i++) {
        const PsTableResult *table = result->tables->pdata[i];
        for (guint j = 0; j < table->differences->len; j++)
            reword(table, table->differences->pdata[j]);
    }
}
