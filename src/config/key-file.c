#include "config/key-file.h"

#include <string.h>

#include "core/error.h"
#include "core/text.h"

#define MAX_FILE_MIB 64

struct PsKeyList {
    GPtrArray *keys;
    GHashTable *lines; /* by key; NULL for a sample */
    guint limit;
};

gboolean ps_check_key_size(GBytes *key, GError **error)
{
    if (g_bytes_get_size(key) > PS_KEY_MAX_BYTES)
        return ps_fail(error, PS_ERROR_LIMIT, "a key of %zu bytes; the limit is %d",
                       g_bytes_get_size(key), PS_KEY_MAX_BYTES);
    return TRUE;
}

static guint hash_key(gconstpointer key)
{
    return ps_text_hash(g_bytes_get_data((GBytes *)key, NULL), g_bytes_get_size((GBytes *)key));
}

PsKeyList *ps_key_list_new(gboolean are_cuts, guint limit)
{
    PsKeyList *list = g_new(PsKeyList, 1);
    *list = (PsKeyList){ps_keys_new(), are_cuts ? g_hash_table_new(hash_key, g_bytes_equal) : NULL,
                        limit};
    return list;
}

gboolean ps_key_list_add(PsKeyList *list, GBytes *key, guint line, GError **error)
{
    if (list->keys->len == list->limit)
        return ps_fail(error, PS_ERROR_LIMIT, "more than %u keys, which is the limit", list->limit);
    if (g_bytes_get_size(key) == 0)
        return ps_fail(error, PS_ERROR_INPUT,
                       "a key is empty; the first region needs no key, so leave it out");
    if (!ps_check_key_size(key, error))
        return FALSE;
    guint earlier = list->lines ? GPOINTER_TO_UINT(g_hash_table_lookup(list->lines, key)) : 0;
    if (earlier != 0) {
        g_autofree char *text = ps_key_format(key, PS_KEY_TEXT);
        return ps_fail(error, PS_ERROR_INPUT, "duplicate key \"%.100s\": it is on line %u too",
                       text, earlier);
    }
    g_ptr_array_add(list->keys, g_bytes_ref(key));
    if (list->lines != NULL)
        g_hash_table_insert(list->lines, key, GUINT_TO_POINTER(line));
    return TRUE;
}

GPtrArray *ps_key_list_finish(PsKeyList *list)
{
    if (list->lines != NULL)
        ps_keys_sort(list->keys);
    return g_ptr_array_ref(list->keys);
}

void ps_key_list_free(PsKeyList *list)
{
    g_clear_pointer(&list->lines, g_hash_table_unref);
    g_ptr_array_unref(list->keys);
    g_free(list);
}

static gboolean is_invisible(gunichar character)
{
    return g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT;
}

static gboolean is_blank(const char *line)
{
    while (*line != '\0' && is_invisible(g_utf8_get_char(line)))
        line = g_utf8_next_char(line);
    return *line == '\0';
}

/* The HBase shell would make all of these part of the key, which their author seldom means. */
static gboolean check_plain(const char *line, gsize length, gboolean are_cuts, GError **error)
{
    gunichar last = g_utf8_get_char(g_utf8_prev_char(line + length));
    if (is_invisible(g_utf8_get_char(line)) || is_invisible(last))
        return ps_fail(error, PS_ERROR_INPUT,
                       "the key starts or ends with white space; remove it, or write a space that "
                       "is meant as \\x20");
    if (line[0] == '#' && (are_cuts || line[1] == ' '))
        return ps_fail(error, PS_ERROR_INPUT,
                       "a key file has no comments; remove the line, or write a # that is meant as "
                       "\\x23");
    if (length > 1 && (line[0] == '"' || line[0] == '\'') &&
        (last == (gunichar)line[0] || (last == ',' && line[length - 2] == line[0])))
        return ps_fail(error, PS_ERROR_INPUT,
                       "the key is in quotes; remove them, or write a quote that is meant as "
                       "\\x%02X",
                       line[0]);
    if (strchr(line, '\t') != NULL)
        return ps_fail(error, PS_ERROR_INPUT,
                       "a key file has one column; write a tab that is meant as \\x09");
    if (strstr(line, "\\\\x") != NULL)
        return ps_fail(
            error, PS_ERROR_INPUT,
            "\\\\x has one backslash too many; write a backslash that is meant as \\x5C");
    return TRUE;
}

static gboolean add_line(PsKeyList *list, const char *line, guint number, GError **error)
{
    gsize length = strlen(line);
    if (!check_plain(line, length, list->lines != NULL, error))
        return FALSE;
    g_autoptr(GBytes) key = ps_key_parse(line, length, error);
    return key != NULL && ps_key_list_add(list, key, number, error);
}

GPtrArray *ps_key_file_read(PsInput *input, gboolean are_cuts, guint limit, GError **error)
{
    g_autoptr(GString) text = ps_input_read_text(input, MAX_FILE_MIB, error);
    if (text == NULL)
        return NULL;
    g_autoptr(PsKeyList) list = ps_key_list_new(are_cuts, limit);
    char *rest = text->str;
    for (guint number = 1; rest != NULL; number++) {
        const char *line = strsep(&rest, "\n");
        if (!is_blank(line) && !add_line(list, line, number, error)) {
            g_prefix_error(error, "%s:%u: ", ps_input_name(input), number);
            return NULL;
        }
    }
    /* A step that failed before us often leaves an empty file, and would leave an unsplit table. */
    if (list->keys->len == 0)
        return ps_fail_null(error, PS_ERROR_INPUT,
                            "%s: it holds no key; for one region, leave `split` out",
                            ps_input_name(input));
    return ps_key_list_finish(list);
}
