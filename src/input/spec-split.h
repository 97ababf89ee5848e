/* A table's `split` group. */
#pragma once

#include "input/spec-node.h"
#include "plan/split-rule.h"

/* `key_budget` is how many keys all the spec's key files may still hold. */
gboolean ps_read_split(PsNode group, PsSplit *split, guint *key_budget, GError **error);

/* The `regions`, `range` and `growth` of a group, as far as it has them. */
gboolean ps_read_split_size(PsNode group, PsSplit *split, GError **error);

/* "LAST" or "FIRST-LAST". */
gboolean ps_parse_uid_range(const char *text, PsUidRange *range, GError **error);

gboolean ps_parse_regions(const char *text, guint *regions, GError **error);
