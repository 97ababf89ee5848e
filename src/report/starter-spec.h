/* The commented spec that `init` prints. */
#pragma once

#include "plan/spec.h"

/* Filled in from the spec's opentsdb.conf, regions and range, as far as it has them. */
char *ps_starter_spec(const PsSpec *spec, const char *server);
