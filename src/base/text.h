/* Text for people: safe to print, and helpful about typing mistakes. */
#pragma once

#include <glib.h>

/* Appends `text` with control characters, invisible formatting and broken UTF-8 as \xNN, so that
 * nothing from a file or a server can steer a terminal. */
void ps_text_append_printable(GString *out, const char *text);

/* The candidate that `word` is most likely a slip for, or NULL. `candidates` ends with NULL. */
const char *ps_text_nearest(const char *word, const char *const *candidates);

/* Whether at most `edits` wrong, missing or extra characters tell the two apart. */
gboolean ps_text_is_near(const char *word, const char *other, guint edits);

/* 'did you mean "x"?', or else 'use one of: a, b, c'. */
char *ps_text_suggest(const char *word, const char *const *candidates);

/* The position of `word` among `candidates` in any letter case, or -1. */
int ps_text_find(const char *word, const char *const *candidates);

/* For hash tables. GLib's own hash gives 16 million three-byte keys only 290,000 values. */
guint ps_text_hash(const void *bytes, gsize size);
guint ps_text_hash_string(gconstpointer text);

static inline const char *ps_plural(guint64 count)
{
    return count == 1 ? "" : "s";
}
