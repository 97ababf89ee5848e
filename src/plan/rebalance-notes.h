/* What the reader of a rebalance should know besides its steps. */
#pragma once

#include "balance/layout-plan.h"
#include "base/finding.h"
#include "plan/rebalance-result.h"

/* Adds to `findings` why `plan` stops short of an even load or of the count asked for, and what may
 * undo it. */
void ps_rebalance_note_limits(const PsLayoutRequest *request, const PsLayoutPlan *plan,
                              PsSwitches switches, GPtrArray *findings);

/* Adds a note if the work has cost the table locality. */
void ps_rebalance_note_locality(const PsRebalance *rebalance, GPtrArray *findings);
