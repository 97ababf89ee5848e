/* Rows and cells, as both routes take and give them. */
#pragma once

#include <glib.h>

typedef struct {
    const char *table;
    const char *family;
    const char *qualifier;
} PsColumn;

typedef struct {
    GBytes *key;
    GBytes *value;     /* of the row's first cell; empty in a key-only scan */
    guint64 timestamp; /* of that cell, in ms */
} PsRow;

typedef struct {
    PsColumn column;   /* a NULL qualifier or family means all */
    GBytes *start;     /* inclusive; NULL for the table's edge */
    GBytes *stop;      /* exclusive; NULL for the table's edge */
    guint limit;       /* rows */
    gboolean reversed; /* from `start` downwards */
    gboolean keys_only;

    /* The server passes over all other rows. */
    guint64 written_since; /* rows with a cell of this timestamp or a later one, in ms; 0 for all */
    const GPtrArray
        *patterns; /* GBytes, none longer than `mask`: rows that begin like one of them */
    GBytes *mask;  /* a byte of 1 for each place of a pattern that matches anything, else 0 */
    float chance;  /* each row with this probability; 0 for all */
} PsScan;

/* The cells of a row of hbase:meta, in the family "info". */
typedef struct {
    GBytes *key;
    GHashTable *cells; /* the qualifier, as text, to the value, as GBytes */
} PsMetaRow;

/* One page of hbase:meta. Several that are asked for at once are the first pages of different
 * tables, in the order of their names and with the same qualifiers and limit. */
typedef struct {
    const char *table; /* whose rows these are; NULL for those of all tables */
    GBytes *start;
    GBytes *stop;
    const char *const *qualifiers; /* ends with NULL; none means the whole family */
    guint limit;                   /* rows */
    GPtrArray *rows;               /* the answer: PsMetaRow; fewer than `limit` only at the end */
} PsMetaScan;

/* Returns an empty array that owns its PsRow. */
GPtrArray *ps_rows_new(void);

/* Takes `key` and `value`, and returns the new row. */
PsRow *ps_rows_add(GPtrArray *rows, GBytes *key, GBytes *value);

/* Returns an empty array that owns its PsMetaRow. */
GPtrArray *ps_meta_rows_new(void);

/* Takes `key`, and returns the new row, which has no cell yet. Its table frees what it is given. */
PsMetaRow *ps_meta_rows_add(GPtrArray *rows, GBytes *key);
