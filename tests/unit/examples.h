/* Inputs for the unit tests, and row keys that are built without our own code. */
#pragma once

#include "base/finding.h"
#include "opentsdb/inventory.h"
#include "opentsdb/row-key.h"

#define AN_HOUR 1700002800U

/* The same draws on every run. */
GRand *draws_new(void);

/* From 0 to `most`. */
guint64 draw_up_to(GRand *draws, guint64 most);

PsKeyLayout salted(guint width, guint buckets);

/* From and to upper-case hex, with a space between keys. */
GBytes *key_from_hex(const char *hex);
GPtrArray *keys_from_hex(const char *hex);
char *keys_to_hex(const GPtrArray *keys);

/* Salt and metric UID, as OpenTSDB's RowKey writes them. A `uid` of 0 gives the salt alone. */
GBytes *series_prefix(const PsKeyLayout *layout, guint bucket, guint64 uid);

/* A whole row of AN_HOUR, with one tag. */
GBytes *series_row(const PsKeyLayout *layout, guint bucket, guint64 uid);

/* By a linear search. */
guint region_holding(const GPtrArray *splits, GBytes *row);

/* Metrics m1, m2 and so on, with UIDs 1, 2 and so on or with none. */
PsInventory *inventory_of(const guint64 *loads, guint count, gboolean with_uids);

/* The load of each region, counted row by row. */
guint64 *count_loads(const PsKeyLayout *layout, const PsInventory *inventory,
                     const GPtrArray *splits);

guint64 largest_of(const guint64 *numbers, guint count);

/* A line for each: "severity code: message". */
char *findings_to_text(const GPtrArray *findings);

void assert_rising(const GPtrArray *keys);

#define assert_keys(keys, hex)                                                                     \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autofree char *found_keys = keys_to_hex(keys);                                           \
        g_assert_cmpstr(found_keys, ==, hex);                                                      \
    }                                                                                              \
    G_STMT_END

/* `pattern` may hold * and ?. */
#define assert_findings(findings, pattern)                                                         \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autofree char *found_text = findings_to_text(findings);                                  \
        if (!g_pattern_match_simple(pattern, found_text))                                          \
            g_error("line %d: expected\n%s\nbut found\n%s", __LINE__, pattern, found_text);        \
    }                                                                                              \
    G_STMT_END
