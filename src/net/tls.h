/* TLS on a TCP connection, as a link. It always checks the certificate and its host name. */
#pragma once

#include "net/link.h"

/* Connects and shakes hands, with the authorities and the client certificate of `options`. */
PsLink *ps_tls_link_new(const PsAddress *address, const PsWireOptions *options,
                        const PsDeadline *deadline, GError **error);
