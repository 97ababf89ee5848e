#include "model/change.h"

const char *const ps_harm_names[] = {"data-loss", "classes", "recut", "merge", NULL};

const char *ps_harm_name(PsHarm harm)
{
    return harm != PS_HARM_NONE ? ps_harm_names[harm - PS_HARM_DATA_LOSS] : NULL;
}

gboolean ps_change_is_work(const PsChange *change)
{
    return change->kind < PS_CHANGE_EXTRA_FAMILY;
}

const char *ps_change_kind_name(PsChangeKind kind)
{
    static const char *const names[] = {
        [PS_CHANGE_CREATE_NAMESPACE] = "create-namespace",
        [PS_CHANGE_CREATE] = "create",
        [PS_CHANGE_ADD_FAMILY] = "add-family",
        [PS_CHANGE_SET] = "set",
        [PS_CHANGE_UNSET] = "unset",
        [PS_CHANGE_SPLIT] = "split",
        [PS_CHANGE_MERGE] = "merge",
        [PS_CHANGE_MOVE] = "move",
        [PS_CHANGE_PIN] = "pin",
    };
    return kind < G_N_ELEMENTS(names) ? names[kind] : NULL;
}

static GTree *ref_if_any(GTree *values)
{
    return values != NULL ? g_tree_ref(values) : NULL;
}

GPtrArray *ps_changes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ps_change_unref);
}

PsChange *ps_changes_add(GPtrArray *changes, const PsChange *change)
{
    PsChange *copy = g_atomic_rc_box_new(PsChange);
    *copy = *change;
    copy->namespace = g_strdup(change->namespace);
    copy->table = g_strdup(change->table);
    copy->family = g_strdup(change->family);
    copy->key = g_strdup(change->key);
    copy->boundary = change->boundary != NULL ? g_bytes_ref(change->boundary) : NULL;
    copy->from = g_strdup(change->from);
    copy->to = g_strdup(change->to);
    copy->properties = ref_if_any(change->properties);
    copy->seen_values = ref_if_any(change->seen_values);
    copy->seen_configuration = ref_if_any(change->seen_configuration);
    copy->regions = change->regions != NULL ? g_ptr_array_ref(change->regions) : NULL;
    copy->why = g_strdup(change->why);
    g_ptr_array_add(changes, copy);
    return copy;
}

PsChange *ps_changes_find(const GPtrArray *changes, PsChangeKind kind)
{
    for (guint i = 0; i < changes->len; i++)
        if (((const PsChange *)changes->pdata[i])->kind == kind)
            return changes->pdata[i];
    return NULL;
}

PsChange *ps_change_ref(PsChange *change)
{
    return g_atomic_rc_box_acquire(change);
}

static void clear_change(gpointer data)
{
    PsChange *change = data;
    g_free(change->namespace);
    g_free(change->table);
    g_free(change->family);
    g_free(change->key);
    g_bytes_unref(change->boundary);
    g_free(change->from);
    g_free(change->to);
    g_clear_pointer(&change->properties, g_tree_unref);
    g_clear_pointer(&change->seen_values, g_tree_unref);
    g_clear_pointer(&change->seen_configuration, g_tree_unref);
    g_clear_pointer(&change->regions, g_ptr_array_unref);
    g_free(change->why);
}

void ps_change_unref(PsChange *change)
{
    g_atomic_rc_box_release_full(change, clear_change);
}
