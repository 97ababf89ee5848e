/* Row keys: immutable GBytes, ordered and spelled as HBase does it. */
#pragma once

#include <glib.h>

/* Wide enough for buckets times UIDs, and for sums of loads. */
__extension__ typedef unsigned __int128 PsWide;

/* A region's name holds its start key, and must fit HBase's 32,767-byte rows twice over with room
 * to spare. */
#define PS_KEY_MAX_BYTES 8192

#define PS_KEYS_IN_SUMMARY 8

typedef enum {
    PS_KEY_TEXT,   /* printable bytes stand for themselves */
    PS_KEY_BINARY, /* every byte is \xNN */
} PsKeyStyle;

/* An empty array that owns its keys. */
GPtrArray *ps_keys_new(void);

/* Unsigned bytewise order; a prefix sorts first. */
int ps_key_compare(GBytes *a, GBytes *b);
void ps_keys_sort(GPtrArray *keys);

/* A sorted copy with each key once. */
GPtrArray *ps_keys_distinct(const GPtrArray *keys);

/* The sorted `keys` that are not among the sorted `others`. */
GPtrArray *ps_keys_without(const GPtrArray *keys, const GPtrArray *others);

/* How many of the sorted `splits` are at or below `key`: the index of the region that holds it. */
guint ps_keys_region_of(const GPtrArray *splits, const guint8 *key, gsize size);
guint ps_keys_rank(const GPtrArray *splits, GBytes *key);

/* Whether `key` is among the sorted `keys`, which may be NULL. */
gboolean ps_keys_contain(const GPtrArray *keys, GBytes *key);

/* The style that reads best for keys of unknown origin. */
PsKeyStyle ps_keys_guess_style(const GPtrArray *keys);

/* Decodes text with \xNN escapes in either case. Another backslash is itself, as in HBase, but a
 * broken \x is an error. */
GBytes *ps_key_parse(const char *text, gsize length, GError **error);

/* Never holds a quote, a bare backslash, a space or '#', so it is safe in the shell's quotes, in a
 * spec's and on a line of its own. */
void ps_key_append(GString *out, GBytes *key, PsKeyStyle style);
char *ps_key_format(GBytes *key, PsKeyStyle style);

/* The first few keys with commas between, and how many more there are. */
char *ps_keys_summarize(const GPtrArray *keys, PsKeyStyle style);

/* Upper-case hex. */
void ps_key_append_hex(GString *out, GBytes *key);

/* Big-endian numbers of up to 8 bytes. */
void ps_bytes_put_number(guint8 *out, guint width, guint64 value);
guint64 ps_bytes_get_number(const guint8 *bytes, guint width);
GBytes *ps_key_from_number(guint width, guint64 value);

/* The smallest key above `key`. */
GBytes *ps_key_successor(GBytes *key);
