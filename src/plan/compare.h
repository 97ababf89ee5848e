/* A planned table against the live one. */
#pragma once

#include "plan/result.h"

typedef struct {
    gboolean strict;          /* extra boundaries and families are drift */
    gboolean missing_is_work; /* as it is for `create` */
} PsCompareMode;

/* Replaces the table's state and differences, from `table->live`. */
void ps_compare(PsTableResult *table, PsCompareMode mode);

/* The part that needs no plan: whether the table exists, is enabled and has its regions open. */
void ps_compare_availability(PsTableResult *table);
