/* Thrift over HTTP: one POST a call. */
#pragma once

#include "net/link.h"

/* Opens nothing yet. `address` and `options` must outlive it. `watch` may be NULL. */
PsLink *ps_http_link_new(const PsAddress *address, const PsWireOptions *options,
                         const PsSilenceWatch *watch);
