/* An inventory as a CSV of metric, load and UID, or as a plain list of names. */
#pragma once

#include "input/file.h"
#include "opentsdb/inventory.h"

/* The result has passed ps_inventory_check. */
PsInventory *ps_inventory_file_read(PsInput *input, guint metric_width, GError **error);

GString *ps_inventory_file_format(const PsInventory *inventory, guint metric_width);
