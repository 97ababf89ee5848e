/* Cuts a table so that the cuts of an earlier plan stay. */
#pragma once

#include "plan/result.h"

/* Returns the table's split keys with all of `kept` among them. Further regions are cut inside the
 * old ones, as evenly by the table's rule as those allow. Fails if the table asks for fewer regions
 * than `kept` makes. The caller frees the result. */
GPtrArray *ps_cut_keeping(const PsSpec *spec, PsTableResult *table, GPtrArray *kept,
                          GError **error);
