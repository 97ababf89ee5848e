/* A table's load before and after a rebalance, for people. */
#pragma once

#include "plan/result.h"
#include "report/printer.h"

/* Prints nothing for a table that `rebalance` has not measured. */
void ps_print_rebalance(const PsPrinter *printer, const PsTableResult *table);
