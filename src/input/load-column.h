/* An inventory's column of loads, in any unit and any country's way of writing numbers. */
#pragma once

#include "opentsdb/inventory.h"

gboolean ps_load_is_number(const char *text);

/* Sets each metric's load from the text at its index, scaled to whole numbers in the same
 * proportions. The column as a whole, or else the file's separator, says what "1,234" means. */
gboolean ps_loads_parse(const GPtrArray *texts, char separator, PsInventory *inventory,
                        GError **error);
