#include "ops/pins.h"

#include "base/error.h"
#include "base/text.h"
#include "ops/pin-writer.h"

#define METRICS_A_ROUND 4096

/* What one look at the UID table found. */
typedef struct {
    PsUidTable table;
    GPtrArray *missing; /* PsMetric, borrowed */
    guint conflicts;
    char *first_conflict;
    guint64 counter;
    guint64 highest; /* of the plan */
} Look;

static void clear_look(Look *look)
{
    g_clear_pointer(&look->missing, g_ptr_array_unref);
    g_clear_pointer(&look->first_conflict, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Look, clear_look)

static char *explain_conflict(const Look *look, const PsMetric *metric, GBytes *other_uid,
                              GBytes *other_name)
{
    PsUidText planned = ps_uid_format(metric->uid, look->table.width);
    if (other_uid == NULL) {
        g_autofree char *name = ps_metric_name_from_stored(other_name);
        return g_strdup_printf("%s, planned for %s, belongs to %s", planned.text, metric->name,
                               name);
    }
    g_autoptr(GString) uid = g_string_new("0x");
    ps_key_append_hex(uid, other_uid);
    return g_strdup_printf("%s has %s, not the planned %s", metric->name, uid->str, planned.text);
}

static GBytes *if_other(GBytes *found, GBytes *wanted)
{
    return found != NULL && !g_bytes_equal(found, wanted) ? found : NULL;
}

static gboolean look_at(const PsSession *session, Look *look, const GPtrArray *metrics,
                        GError **error)
{
    g_autoptr(GPtrArray) names = ps_keys_new();
    g_autoptr(GPtrArray) uids = ps_keys_new();
    for (guint i = 0; i < metrics->len; i++) {
        const PsMetric *metric = metrics->pdata[i];
        g_ptr_array_add(names, ps_metric_name_to_stored(metric->name));
        g_ptr_array_add(uids, ps_key_from_number(look->table.width, metric->uid));
        look->highest = MAX(look->highest, metric->uid);
    }
    g_autoptr(GPtrArray) forward = ps_uid_table_get(session, &look->table.uids, names, error);
    g_autoptr(GPtrArray) reverse =
        forward != NULL ? ps_uid_table_get(session, &look->table.names, uids, error) : NULL;
    for (guint i = 0; reverse != NULL && i < metrics->len; i++) {
        GBytes *other_uid = if_other(forward->pdata[i], uids->pdata[i]);
        GBytes *other_name = if_other(reverse->pdata[i], names->pdata[i]);
        if (other_uid != NULL || other_name != NULL) {
            if (look->conflicts++ == 0)
                look->first_conflict =
                    explain_conflict(look, metrics->pdata[i], other_uid, other_name);
        } else if (forward->pdata[i] == NULL || reverse->pdata[i] == NULL) {
            g_ptr_array_add(look->missing, metrics->pdata[i]);
        }
    }
    return reverse != NULL;
}

static gboolean take_look(const PsSession *session, PsResult *result, Look *look, GError **error)
{
    PsPins *pins = &result->pins;
    clear_look(look);
    *look =
        (Look){ps_uid_table(pins->table->schema->name, result->spec->opentsdb.layout.metric_width),
               g_ptr_array_new()};
    if (!ps_uid_table_check_width(session, &look->table, error))
        return FALSE;

    g_autoptr(GPtrArray) round = g_ptr_array_new();
    guint count = pins->inventory->metrics->len;
    for (guint i = 0; i < count; i++) {
        PsMetric *metric = ps_inventory_at(pins->inventory, i);
        if (metric->name[0] != '\0')
            g_ptr_array_add(round, metric);
        if (round->len < METRICS_A_ROUND && i + 1 < count)
            continue;
        ps_session_report(session, "checking UIDs: %u of %u", i + 1 - round->len, count);
        if (!look_at(session, look, round, error))
            return FALSE;
        g_ptr_array_set_size(round, 0);
    }
    pins->present = pins->planned - look->missing->len - look->conflicts;
    pins->inspected = TRUE;
    /* Last, since whoever wrote the cells raised the counter first. */
    return ps_uid_table_read_counter(session, &look->table, &look->counter, error);
}

static void judge(const Look *look, PsTableResult *table, gboolean missing_is_work)
{
    if (look->conflicts > 0)
        ps_findings_add(
            table->differences, PS_DRIFT, "uid-conflict",
            "%u planned UID%s cannot be pinned, as when a TSD came first: %s. A name is "
            "never remapped: put the UIDs in use (see `hbase-presplit inventory`) into "
            "the inventory, and plan again",
            look->conflicts, ps_plural(look->conflicts), look->first_conflict);
    else if (!missing_is_work && look->missing->len > 0)
        ps_findings_add(table->differences, PS_DRIFT, "uid-missing",
                        "%u planned UID%s not registered, first that of %s", look->missing->len,
                        look->missing->len == 1 ? " is" : "s are",
                        ((const PsMetric *)look->missing->pdata[0])->name);
    else if (!missing_is_work && look->counter < look->highest)
        ps_findings_add(table->differences, PS_DRIFT, "uid-counter",
                        "the metric counter is at %" G_GUINT64_FORMAT ", below the pinned UID "
                        "%" G_GUINT64_FORMAT ", so a TSD would draw UIDs that are taken",
                        look->counter, look->highest);
    if (ps_findings_count(table->differences, PS_DRIFT) > 0)
        table->state = PS_STATE_DRIFT;
}

gboolean ps_pins_verify(const PsSession *session, PsResult *result, gboolean missing_is_work,
                        GError **error)
{
    PsTableResult *table = result->pins.table;
    if (table == NULL || table->state != PS_STATE_UNCHANGED)
        return TRUE;
    g_auto(Look) look = {0};
    if (!take_look(session, result, &look, error))
        return FALSE;
    judge(&look, table, missing_is_work);
    result->pins.complete =
        result->pins.present == result->pins.planned && look.counter >= look.highest;
    return TRUE;
}

gboolean ps_pins_apply(const PsSession *session, PsResult *result, GError **error)
{
    if (result->pins.table == NULL || result->pins.complete)
        return TRUE;
    g_auto(Look) look = {0};
    if (!take_look(session, result, &look, error))
        return FALSE;
    if (look.conflicts == 0 &&
        (!ps_reserve_uids(session, &look.table, look.highest, result, error) ||
         !ps_register_metrics(session, &look.table, look.missing, result, error) ||
         !take_look(session, result, &look, error)))
        return FALSE;
    judge(&look, result->pins.table, FALSE);
    result->pins.complete = result->pins.table->state != PS_STATE_DRIFT;
    return TRUE;
}
