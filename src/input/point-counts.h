/* Builds an inventory from import files, `put` lines and the output of `tsdb uid grep`. */
#pragma once

#include "input/file.h"
#include "opentsdb/inventory.h"

typedef struct {
    PsInventory *inventory; /* a load is a count of points; the order is that of first sight */
    guint metric_width;     /* 0 until the first UID shows it */
    GHashTable *places;     /* a name to its index, plus 1 */
    guint64 bytes_read;

    /* Hears `bytes_read` now and then. May be NULL. */
    void (*report)(guint64 bytes, gpointer data);
    gpointer report_data;
} PsTally;

PsTally *ps_tally_new(guint metric_width);
void ps_tally_free(PsTally *tally);

/* Streams the file: memory follows the metrics, not the lines. */
gboolean ps_tally_read(PsTally *tally, PsInput *input, GError **error);

/* Checks the inventory, and gives it up. */
PsInventory *ps_tally_finish(PsTally *tally, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsTally, ps_tally_free)
