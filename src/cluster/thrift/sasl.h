/* Thrift's SASL transport, with the GSSAPI mechanism of RFC 4752. */
#pragma once

#include "net/sasl.h"

/* Signs in on the socket in `link`, and puts the link that protects it in its place. Agrees on the
 * strongest protection that the gateway offers, and refuses less than `options` asks for. */
gboolean ps_sasl_sign_in(PsLink **link, const PsAddress *address, const PsWireOptions *options,
                         const PsDeadline *deadline, PsProtection *agreed, GError **error);

/* Whether `byte` can begin what a SASL server says to a client that it turns away. */
gboolean ps_sasl_is_refusal(guint8 byte);

/* Asks for a mechanism that nobody has, which a SASL server refuses at once. */
gboolean ps_sasl_is_spoken(PsLink *socket, const PsDeadline *deadline);
