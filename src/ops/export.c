#include "ops/export.h"

#include "base/error.h"
#include "ops/inspect.h"

static gboolean add_table(const PsSession *session, const char *name, gboolean must_exist,
                          PsResult *result, GError **error)
{
    g_autoptr(PsLiveTable) live = ps_inspect(session, name, 0, error);
    if (live == NULL)
        return FALSE;
    if (live->state == PS_TABLE_ABSENT)
        return !must_exist ||
               ps_fail(error, PS_ERROR_TABLE_NOT_FOUND, "there is no table %s", name);
    if (live->regions == NULL)
        return ps_fail(error, PS_ERROR_NOT_READY,
                       "the regions of %s have a hole or an overlap, or lack a server; see the "
                       "master's HBCK report",
                       name);
    PsTableResult *table = ps_result_add_table(result, live->schema);
    g_ptr_array_unref(table->splits);
    table->splits = ps_regions_splits(live->regions);
    table->style = ps_keys_guess_style(table->splits);
    table->state = PS_STATE_UNCHANGED;
    table->live = g_steal_pointer(&live);
    return TRUE;
}

gboolean ps_read_live_tables(const PsSession *session, const char *const *names, PsResult *result,
                             GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *name = names; *name != NULL; name++) {
        const char *table = ps_table_name_canonical(*name);
        if (g_hash_table_add(seen, (gpointer)table) &&
            !add_table(session, table, TRUE, result, error))
            return FALSE;
    }
    if (*names != NULL)
        return TRUE;

    g_autoptr(GPtrArray) all = NULL;
    PsAttempts attempts = ps_attempts_begin(session);
    while ((all = ps_gateway_list_tables(session->gateway, &attempts.cause)) == NULL)
        if (!ps_attempts_again(&attempts, error))
            return FALSE;
    /* One that is dropped meanwhile is no fault. */
    for (guint i = 0; i < all->len; i++)
        if (!add_table(session, all->pdata[i], FALSE, result, error))
            return FALSE;
    return TRUE;
}
