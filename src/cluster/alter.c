#include "cluster/alter.h"

#include "base/error.h"

/* Passes where either is NULL. */
static gboolean are_same(GTree *seen, GTree *found)
{
    if (seen == NULL || found == NULL)
        return TRUE;
    for (GTreeNode *node = g_tree_node_first(seen); node != NULL; node = g_tree_node_next(node))
        if (g_strcmp0(g_tree_node_value(node), g_tree_lookup(found, g_tree_node_key(node))) != 0)
            return FALSE;
    return g_tree_nnodes(seen) == g_tree_nnodes(found);
}

gboolean ps_alter_values(GTree *values, GTree *configuration, PsChange *const *request, guint count,
                         gboolean *needed, GError **error)
{
    const PsChange *first = request[0];
    gboolean is_fresh =
        are_same(first->seen_values, values) && are_same(first->seen_configuration, configuration);
    *needed = FALSE;
    for (guint i = 0; i < count; i++) {
        const PsChange *change = request[i];
        GTree *place = change->in_configuration ? configuration : values;
        *needed |= g_strcmp0(g_tree_lookup(place, change->key), change->to) != 0;
        if (change->kind == PS_CHANGE_SET)
            ps_values_set(place, change->key, change->to);
        else
            g_tree_remove(place, change->key);
    }
    return is_fresh || !*needed ||
           ps_fail(error, PS_ERROR_STALE,
                   "someone else has altered %s since it was read; run again",
                   first->table != NULL ? first->table : first->namespace);
}
