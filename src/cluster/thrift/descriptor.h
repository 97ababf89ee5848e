/* Private to this folder: schemas to and from the gateway's structs, as core/setting.c describes
 * each setting. */
#pragma once

#include "cluster/thrift/call.h"

HbTTableName *ps_table_name_to_thrift(const char *name);

/* The canonical name. */
char *ps_table_name_from_thrift(const HbTTableName *name);

/* Sets only what `schema` declares: in the gateway's enums, zero is a value. */
HbTTableDescriptor *ps_schema_to_thrift(const PsSchema *schema);

PsSchema *ps_schema_from_thrift(HbTTableDescriptor *descriptor);
