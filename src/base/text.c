#include "base/text.h"

#include <string.h>

#define LONGEST_WORD 64

void ps_text_append_printable(GString *out, const char *text)
{
    while (*text != '\0') {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && g_unichar_isprint(character)) {
            g_string_append_unichar(out, character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(out, "\\x%02X", (guint8)*text++);
        }
    }
}

static gsize edit_distance(const char *a, const char *b)
{
    gsize row[LONGEST_WORD + 1];
    gsize length = MIN(strlen(b), LONGEST_WORD);
    for (gsize j = 0; j <= length; j++)
        row[j] = j;
    for (gsize i = 0; a[i] != '\0'; i++) {
        gsize diagonal = row[0]++;
        for (gsize j = 1; j <= length; j++) {
            gsize replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

gboolean ps_text_is_near(const char *word, const char *other, guint edits)
{
    gsize length = strlen(word);
    gsize other_length = strlen(other);
    return length <= other_length + edits && other_length <= length + edits &&
           edit_distance(word, other) <= edits;
}

const char *ps_text_nearest(const char *word, const char *const *candidates)
{
    gsize length = strlen(word);
    if (length > LONGEST_WORD)
        return NULL;
    const char *nearest = NULL;
    gsize best = MAX(2, length / 3) + 1;
    for (; *candidates != NULL; candidates++) {
        gsize distance = edit_distance(word, *candidates);
        if (distance >= MAX(length, strlen(*candidates)))
            continue;
        if (length >= 4 && (strcasestr(*candidates, word) || strcasestr(word, *candidates)))
            distance = MIN(distance, 2);
        if (distance < best) {
            best = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

char *ps_text_suggest(const char *word, const char *const *candidates)
{
    const char *nearest = ps_text_nearest(word, candidates);
    if (nearest != NULL)
        return g_strdup_printf("did you mean \"%s\"?", nearest);
    g_autofree char *all = g_strjoinv(", ", (char **)candidates);
    return g_strconcat("use one of: ", all, NULL);
}

int ps_text_find(const char *word, const char *const *candidates)
{
    for (int i = 0; candidates[i] != NULL; i++)
        if (g_ascii_strcasecmp(word, candidates[i]) == 0)
            return i;
    return -1;
}

/* FNV-1a. */
guint ps_text_hash(const void *bytes, gsize size)
{
    guint32 hash = 2166136261U;
    for (gsize at = 0; at < size; at++)
        hash = (hash ^ ((const guint8 *)bytes)[at]) * 16777619U;
    return hash;
}

guint ps_text_hash_string(gconstpointer text)
{
    return ps_text_hash(text, strlen(text));
}
