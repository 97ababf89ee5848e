/* Chooses the splits, merges and moves that an audit advises. */
#pragma once

#include "plan/audit-merges.h"
#include "plan/result.h"

/* Fills the advice of the table's audit, which has its verdict. If following it would not end in a
 * passing audit with the regions asked for, a warning says why. */
void ps_advise(PsTableResult *table, const PsLiveCase *live, const PsReshapeFacts *facts);
