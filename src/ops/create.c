#include "ops/create.h"

#include "base/error.h"
#include "model/schema-rules.h"
#include "ops/new-table.h"
#include "ops/pins.h"

/* A default gateway serves 16 connections at a time, for all its clients. */
#define SIDE_BY_SIDE 6

static gboolean note_namespace(const PsSession *session, PsResult *result, GHashTable *asked,
                               const char *table, GError **error)
{
    char *name = ps_table_name_namespace(table);
    if (name == NULL || !g_hash_table_add(asked, name))
        return TRUE;
    gboolean exists = FALSE;
    PsAttempts attempts = ps_attempts_begin(session);
    while (!ps_gateway_has_namespace(session->gateway, name, &exists, &attempts.cause))
        if (!ps_attempts_again(&attempts, error))
            return FALSE;
    if (!exists)
        g_ptr_array_add(result->namespaces, g_strdup(name));
    return TRUE;
}

static gboolean check_missing(const PsSession *session, PsResult *result, const GPtrArray *missing,
                              GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < missing->len; i++) {
        const PsTableResult *table = missing->pdata[i];
        PsAttempts attempts = ps_attempts_begin(session);
        while (!ps_gateway_check_create(session->gateway, table->schema, table->splits,
                                        &attempts.cause))
            if (!ps_attempts_again(&attempts, error))
                return FALSE;
        if (!note_namespace(session, result, asked, table->schema->name, error))
            return FALSE;
    }
    return TRUE;
}

/* The namespaces are listed in the order in which their first tables are made. */
static gboolean ensure_namespace(const PsSession *session, PsResult *result, const char *table,
                                 GError **error)
{
    g_autofree char *name = ps_table_name_namespace(table);
    if (result->namespaces_created == result->namespaces->len ||
        g_strcmp0(name, result->namespaces->pdata[result->namespaces_created]) != 0)
        return TRUE;
    ps_session_report(session, "creating namespace %s", name);
    PsAttempts attempts = ps_attempts_begin(session);
    while (!ps_gateway_create_namespace(session->gateway, name, &attempts.cause)) {
        if (ps_error_is(attempts.cause, PS_ERROR_ALREADY_EXISTS)) {
            g_clear_error(&attempts.cause);
            g_ptr_array_remove_index(result->namespaces, result->namespaces_created);
            return TRUE;
        }
        /* It may have been made, though the reply is lost. */
        result->changed |= ps_error_is_retryable(attempts.cause) &&
                           !ps_error_is(attempts.cause, PS_ERROR_UNREACHABLE);
        if (!ps_attempts_again(&attempts, error))
            return FALSE;
    }
    result->namespaces_created++;
    result->changed = TRUE;
    return TRUE;
}

/* Only a create shows whether the servers can load a codec or a class. Tables that need one go
 * first and alone, so that a refusal comes before the rest is written. */
static GPtrArray *order_missing(const PsResult *result, guint *doubtful)
{
    GPtrArray *missing = g_ptr_array_new();
    for (guint i = 0; i < result->tables->len; i++) {
        PsTableResult *table = result->tables->pdata[i];
        if (table->state == PS_STATE_MISSING)
            g_ptr_array_insert(missing, ps_schema_is_stock(table->schema) ? -1 : (int)(*doubtful)++,
                               table);
    }
    return missing;
}

static void abandon(PsResult *result, const GPtrArray *running, GError **failure)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < running->len; i++)
        if (ps_creation_may_have_written(running->pdata[i]))
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   ps_creation_table_name(running->pdata[i]));
    if (names->len == 0)
        return;
    result->changed = TRUE;
    g_autoptr(GError) cause = g_steal_pointer(failure);
    g_set_error(failure, PS_ERROR, cause->code,
                "%s; HBase will still finish creating %s if the request reached it, and a rerun "
                "does the rest",
                cause->message, names->str);
}

/* Keeps the first failure. FALSE when there is no use in watching any further. */
static gboolean advance_all(PsResult *result, GPtrArray *running, GError **failure)
{
    for (guint i = 0; i < running->len;) {
        gboolean done = FALSE;
        if (!ps_creation_advance(running->pdata[i], &done, *failure == NULL ? failure : NULL) &&
            !done)
            return FALSE;
        if (done) {
            result->changed |= ps_creation_may_have_written(running->pdata[i]);
            g_ptr_array_remove_index(running, i);
        } else {
            i++;
        }
    }
    return TRUE;
}

static gboolean create_tables(const PsSession *session, PsResult *result, const GPtrArray *missing,
                              guint doubtful, GError **error)
{
    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func((GDestroyNotify)ps_creation_free);
    g_autoptr(GError) failure = NULL;
    guint started = 0;
    do {
        while (started < missing->len && running->len < (started <= doubtful ? 1 : SIDE_BY_SIDE) &&
               failure == NULL && ps_result_count_tables(result, PS_STATE_DRIFT) == 0) {
            PsTableResult *table = missing->pdata[started++];
            if (ensure_namespace(session, result, table->schema->name, &failure))
                g_ptr_array_add(running, ps_creation_start(session, table));
        }
        if (running->len == 0)
            break;
    } while (ps_session_sleep(session, ps_creation_pause(running->pdata[running->len - 1]),
                              failure == NULL ? &failure : NULL) &&
             advance_all(result, running, &failure));
    if (failure == NULL)
        return TRUE;
    abandon(result, running, &failure);
    return ps_fail_with(error, &failure);
}

gboolean ps_create(const PsSession *session, PsResult *result, GError **error)
{
    if (!ps_inspect_plan(session, result, (PsCompareMode){.missing_is_work = TRUE}, error))
        return FALSE;
    guint doubtful = 0;
    g_autoptr(GPtrArray) missing = order_missing(result, &doubtful);
    if (!check_missing(session, result, missing, error))
        return FALSE;
    if (result->dry_run || ps_result_count_findings(result, PS_DRIFT) > 0)
        return TRUE;
    if (!create_tables(session, result, missing, doubtful, error))
        return FALSE;
    return ps_result_count_findings(result, PS_DRIFT) > 0 || ps_pins_apply(session, result, error);
}
