/* The tables that an OpenTSDB installation calls for, and the split that fits each. */
#pragma once

#include "plan/spec.h"

/* Adds the implied tables, lets entries of the same name refine them, gives every table its role,
 * and refuses what would harm OpenTSDB. */
gboolean ps_spec_complete(PsSpec *spec, GError **error);

/* The table's split with every default filled in. It borrows the spec's keys. `notes` hears why a
 * table stays whole. */
gboolean ps_spec_resolve_split(const PsSpec *spec, const PsTableSpec *table, PsSplit *split,
                               GPtrArray *notes, GError **error);
