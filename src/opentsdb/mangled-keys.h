/* Split keys that lower-case escapes have damaged. HBase's shell reads '\xa6' as the text "xa6",
 * and some clients keep the backslash too. */
#pragma once

#include "opentsdb/row-key.h"

/* Returns the key that was meant, or NULL if this one shows no such damage. The caller frees it. */
GBytes *ps_key_unmangle(const PsKeyLayout *layout, GBytes *key);

/* Whether the key could also be one that HBase chose, inside a metric: its salt and UID, then the
 * first bytes of a time that is not after `now`. */
gboolean ps_key_could_be_split_point(const PsKeyLayout *layout, GBytes *key, guint32 now);
