/* Thrift's binary and compact protocols, guarded.
 *
 * As they come, they crash on a negative length, on an end of file inside an unknown field and on
 * deep nesting, and allocate whatever a reply tells them to; the generated code aborts on a field
 * that comes twice. These subclasses reject all that, with the reason in the transport.
 *
 * A string may hold any bytes on the wire. In C it is as ps_text_from_bytes makes it. */
#pragma once

#include <thrift/c_glib/protocol/thrift_protocol.h>

#include "cluster/thrift/transport.h"

ThriftProtocol *ps_protocol_new(PsTransport *transport, gboolean compact);
