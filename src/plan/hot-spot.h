/* Load that no cut can spread, and what would spread it. */
#pragma once

#include "plan/measurement.h"

/* Adds a warning to `findings` if one metric, or one run of rising keys, is too heavy for one of
 * `regions` even regions. */
void ps_explain_hot_spot(const PsMeasurement *measurement, guint regions, GPtrArray *findings);
