/* The edit that a route makes to a descriptor, between reading it again and sending it back. */
#pragma once

#include "model/change.h"

/* Makes the request's sets and unsets in `values` and `configuration`, which were read just now.
 * `configuration` is NULL for a table or a namespace. `needed` becomes FALSE if all of them are in
 * place already. Otherwise it fails with PS_ERROR_STALE unless the two are just what the changes
 * were judged by. */
gboolean ps_alter_values(GTree *values, GTree *configuration, PsChange *const *request, guint count,
                         gboolean *needed, GError **error);
