/* A TCP connection, as a link. */
#pragma once

#include "net/address.h"
#include "net/link.h"

/* Connects. `watch` may be NULL. */
PsLink *ps_socket_link_new(const PsAddress *address, const PsWireOptions *options,
                           const PsSilenceWatch *watch, const PsDeadline *deadline, GError **error);
