#include "plan/region-work.h"

#include "base/error.h"
#include "model/reshape-rules.h"

PsRegionWork ps_count_region_work(const GPtrArray *changes)
{
    PsRegionWork work = {0};
    for (guint i = 0; i < changes->len; i++) {
        const PsChange *change = changes->pdata[i];
        work.splits += !change->done && change->kind == PS_CHANGE_SPLIT;
        work.merges += !change->done && change->kind == PS_CHANGE_MERGE;
        work.moves += !change->done && change->kind == PS_CHANGE_MOVE;
    }
    return work;
}

static gboolean check_descriptor(const PsSchema *schema, PsRegionWork work, GError **error)
{
    const char *setting = ps_schema_forbids_splits(schema);
    if (work.splits > 0 && setting != NULL)
        return ps_fail(error, PS_ERROR_REFUSED,
                       "%s cannot be split, since its %s; change that setting first", schema->name,
                       setting);
    setting = ps_schema_forbids_merges(schema);
    if (work.merges > 0 && setting != NULL)
        return ps_fail(error, PS_ERROR_REFUSED,
                       "the regions of %s cannot be merged, since its %s; change that setting "
                       "first",
                       schema->name, setting);
    setting = ps_schema_forbids_compactions(schema);
    return setting == NULL ||
           ps_fail(error, PS_ERROR_REFUSED,
                   "%s cannot be cut anew, since its %s, so new regions would never get files of "
                   "their own; change that setting first",
                   schema->name, setting);
}

static gboolean check_keys(const PsSchema *schema, const GPtrArray *changes, GError **error)
{
    for (guint i = 0; i < changes->len; i++) {
        const PsChange *change = changes->pdata[i];
        if (change->kind != PS_CHANGE_SPLIT)
            continue;
        g_autoptr(GBytes) allowed = ps_schema_restrict_split(schema, change->boundary);
        if (g_bytes_equal(allowed, change->boundary))
            continue;
        g_autofree char *key = ps_key_format(change->boundary, PS_KEY_TEXT);
        g_autofree char *prefix = ps_key_format(allowed, PS_KEY_TEXT);
        return ps_fail(error, PS_ERROR_REFUSED,
                       "%s cannot be split at '%s', since its split restriction or policy keeps "
                       "the rows that begin with '%s' together; cut at such prefixes",
                       schema->name, key, prefix);
    }
    return TRUE;
}

gboolean ps_check_schema_allows_cuts(const PsSchema *schema, const GPtrArray *changes,
                                     GError **error)
{
    PsRegionWork work = ps_count_region_work(changes);
    return work.splits + work.merges == 0 ||
           (check_descriptor(schema, work, error) && check_keys(schema, changes, error));
}
