/* The merges that an audit may advise: those of empty regions that no key can reach. */
#pragma once

#include "plan/audit-result.h"

/* What bears on splitting and merging a table. Each may be NULL. */
typedef struct {
    const PsSchema *schema;
    const PsSwitches *switches;
    const GPtrArray *planned; /* the boundaries that the spec plans, sorted */
    const gboolean *is_empty; /* for each region that no key can reach */
} PsReshapeFacts;

/* Returns a phrase for what keeps HBase from splitting the table's regions, or NULL. */
const char *ps_facts_forbid_splits(const PsReshapeFacts *facts);

/* Appends PsAdvisedMerge to `merges`, and returns those of `splits` that remain. The caller frees
 * them. `obstacle` becomes a phrase for why some such region must stay, or NULL. */
GPtrArray *ps_advise_merges(const PsMeasurement *measurement, const GPtrArray *splits,
                            const PsReshapeFacts *facts, GArray *merges, const char **obstacle);
