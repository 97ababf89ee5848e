/* What an audit advises, for people and for the HBase shell. */
#pragma once

#include "plan/result.h"
#include "report/printer.h"

/* The advice for every audited table, for `hbase shell -n`. Writes nothing if there is none. */
void ps_report_audit_script(FILE *file, const PsResult *result);

/* Prints nothing for a table that was not audited, or needs no advice. */
void ps_print_audit_advice(const PsPrinter *printer, const PsTableResult *table);
