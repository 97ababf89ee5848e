/* Thrift's framed transport: a 32-bit length before each piece. */
#pragma once

#include "net/link.h"

/* Takes `below`. */
PsLink *ps_framed_link_new(PsLink *below);

/* The size of the largest frame that a framed link would send. */
guint ps_request_largest_frame(const PsRequest *request);
