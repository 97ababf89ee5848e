/* The commented spec that `init` prints. */
#pragma once

#include "plan/result.h"

/* Filled in from the result's spec and sizing, as far as it has them. `server` and `inventories`, a
 * list of paths that ends with NULL, may be NULL. The caller frees the text. */
char *ps_starter_spec(const PsResult *result, const char *server, const char *const *inventories);
