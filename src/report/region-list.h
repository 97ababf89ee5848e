/* A table's regions, a line each, with bars where their load is known. */
#pragma once

#include "plan/result.h"
#include "report/printer.h"

void ps_print_regions(const PsPrinter *printer, const PsTableResult *table);

/* The imbalance, and the metrics in the hottest regions, or in an audit in every one listed. */
void ps_print_forecast(const PsPrinter *printer, const PsTableResult *table);

void ps_print_servers(const PsPrinter *printer, const PsTableResult *table);
