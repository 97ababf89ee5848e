/* HBase stores any text under any key, and parses it only when a region opens. These functions say
 * beforehand what it will make of a value. Keys and values are as HBase stores them. */
#pragma once

#include "model/known-keys.h"

/* Fails, with a message that names the key, if HBase could not parse the value: regions would then
 * stay closed, or could not flush. A key that HBase does not read in that place may hold any text.
 */
gboolean ps_check_value(PsPlace place, const char *key, const char *value, GError **error);

/* Whether HBase loads the value of this key as a Java class. Coprocessors count. */
gboolean ps_value_names_class(const char *key);
