/* A result as the document that docs/output.schema.json describes. */
#pragma once

#include <stdio.h>

#include "core/result.h"

void ps_report_json(FILE *file, const PsResult *result);
