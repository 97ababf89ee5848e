/* HBase's own rules. The gateway answers most breaches with a bare "Internal error". */
#pragma once

#include "model/schema.h"

#define PS_MAX_FAMILIES 1000

gboolean ps_check_namespace_name(const char *name, GError **error);
gboolean ps_check_table_name(const char *name, GError **error);
gboolean ps_check_family_name(const char *name, GError **error);

/* The rules that span several settings of a family. */
gboolean ps_check_family(const PsSchema *schema, const PsFamily *family, GError **error);

/* Whether every HBase can load the schema's codecs and classes. Only a create shows if others do.
 */
gboolean ps_schema_is_stock(const PsSchema *schema);
