/* What an expert would say about row keys. */
#pragma once

#include "core/finding.h"

/* `sample` is in the order of its file. */
void ps_review_sample(const GPtrArray *sample, GPtrArray *findings);

void ps_review_numeric_keys(const GPtrArray *keys, GPtrArray *findings);
