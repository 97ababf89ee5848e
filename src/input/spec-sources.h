/* From a spec, an opentsdb.conf and flags, in any mixture, to one PsSpec. */
#pragma once

#include "input/file.h"
#include "plan/spec.h"

/* Each may be NULL or 0. A flag wins over the spec's `opentsdb` group. */
typedef struct {
    PsInput *spec;
    const char *conf_path;
    const char *inventory_path;
    const char *compression;
    const char *data_table; /* without a spec or an opentsdb.conf */
    guint regions;
    PsUidRange range;
    gboolean assign_uids;

    gboolean describes_live_tables; /* no plan follows, so a spec need not list a table */
    gboolean skip_inventory;        /* it is about to be written */
} PsSources;

/* The spec is complete: see ps_spec_complete. */
PsSpec *ps_spec_load(const PsSources *sources, GError **error);

/* Whether `input` begins as a spec does. Reading it afterwards still starts at the top. */
gboolean ps_input_is_spec(PsInput *input, gboolean *is_spec, GError **error);
