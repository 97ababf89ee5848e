/* Mistakes in the options of a connection, found before it is opened. */
#pragma once

#include "net/options.h"

/* Refuses options that contradict each other or the address, name a file that cannot be read, or
 * need a feature that this build lacks. */
gboolean ps_wire_check_options(const PsWireOptions *options, const PsAddress *address,
                               GError **error);
