#include "cluster/cells.h"

static void free_row(gpointer data)
{
    PsRow *row = data;
    g_bytes_unref(row->key);
    g_bytes_unref(row->value);
    g_free(row);
}

GPtrArray *ps_rows_new(void)
{
    return g_ptr_array_new_with_free_func(free_row);
}

PsRow *ps_rows_add(GPtrArray *rows, GBytes *key, GBytes *value)
{
    PsRow *row = g_new(PsRow, 1);
    *row = (PsRow){.key = key, .value = value};
    g_ptr_array_add(rows, row);
    return row;
}

static void free_meta_row(gpointer data)
{
    PsMetaRow *row = data;
    g_bytes_unref(row->key);
    g_hash_table_unref(row->cells);
    g_free(row);
}

GPtrArray *ps_meta_rows_new(void)
{
    return g_ptr_array_new_with_free_func(free_meta_row);
}

PsMetaRow *ps_meta_rows_add(GPtrArray *rows, GBytes *key)
{
    PsMetaRow *row = g_new(PsMetaRow, 1);
    row->key = key;
    row->cells =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(rows, row);
    return row;
}
