/* OpenTSDB's metrics, with the write load of each. */
#pragma once

#include "base/key.h"

#define PS_MAX_METRICS 5000000
#define PS_MAX_NAMES_MIB 512 /* of all names together */

/* Loads are whole numbers below this, so that their sum fits 64 bits with room for growth. */
#define PS_LOAD_DIGITS 12
#define PS_LOAD_LIMIT G_GUINT64_CONSTANT(1000000000000)

typedef struct {
    const char *name; /* UTF-8; empty when only the UID is known */
    guint64 load;
    guint64 uid; /* 0 until it has one */
    guint32 line;
    /* They share their place, since GLib sorts elements of over 32 bytes much more slowly. */
    union {
        guint32 bucket; /* where load was measured bucket by bucket */
        guint32 file;   /* where the inventory has `files`: an index into them */
    };
} PsMetric;

typedef struct {
    char *source;     /* for messages */
    GPtrArray *files; /* their names; empty unless the metrics say which they came from */
    GArray *metrics;  /* PsMetric */
    GStringChunk *names;
    gsize name_bytes;
    int load_exponent;  /* a load of 1 was written as 10 to this power */
    gboolean has_loads; /* else every load is 1 */
    gboolean is_listed; /* in a frozen plan or an export, and not in a file of its own */
    gboolean by_bucket; /* a metric occurs once for each bucket, in key order */
} PsInventory;

PsInventory *ps_inventory_new(const char *source);
void ps_inventory_free(PsInventory *inventory);

/* Copies the name. Fails only past PS_MAX_METRICS or PS_MAX_NAMES_MIB. */
gboolean ps_inventory_add(PsInventory *inventory, PsMetric metric, GError **error);

static inline PsMetric *ps_inventory_at(const PsInventory *inventory, guint index)
{
    return &g_array_index(inventory->metrics, PsMetric, index);
}

/* Returns the name of the file that lists `metric`. The inventory owns it. */
const char *ps_metric_file(const PsInventory *inventory, const PsMetric *metric);

/* Puts the metric's file and line in front of an error, and returns FALSE. */
gboolean ps_metric_blame(const PsInventory *inventory, const PsMetric *metric, GError **error);

/* Metrics without a UID go last, and keep their order. */
void ps_inventory_sort_by_uid(PsInventory *inventory);

guint64 ps_inventory_highest_uid(const PsInventory *inventory);
guint ps_inventory_count_without_uid(const PsInventory *inventory);

/* Fails if a name occurs twice. */
gboolean ps_inventory_check_names(const PsInventory *inventory, GError **error);

/* Fails if a name or a UID occurs twice, or if there is no load. Leaves the metrics sorted by UID.
 * An export lists its metrics with loads of 0, which are taken as unknown. */
gboolean ps_inventory_check(PsInventory *inventory, GError **error);

/* Whether OpenTSDB can store `name` without changing it. */
gboolean ps_metric_check_storable(const char *name, GError **error);

/* Whether a TSD would also accept it, given its tsd.core.tag.allow_specialchars. */
gboolean ps_metric_check_accepted(const char *name, const char *special_characters, GError **error);

/* Whether a spreadsheet would give this name to the row that sums the others. */
gboolean ps_metric_name_is_total(const char *name);

/* Between a storable name and its bytes in the UID table, which are ISO-8859-1. */
GBytes *ps_metric_name_to_stored(const char *name);
char *ps_metric_name_from_stored(GBytes *stored);

/* A UID as we write it, 0x00002A. */
typedef struct {
    char text[sizeof "0x0011223344556677"];
} PsUidText;
PsUidText ps_uid_format(guint64 uid, guint width);
gboolean ps_uid_parse(const char *text, guint width, guint64 *uid, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsInventory, ps_inventory_free)
