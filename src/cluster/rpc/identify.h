/* What listens on a port, for messages about an address of the wrong kind. */
#pragma once

#include "net/link.h"

typedef enum {
    PS_PORT_UNKNOWN,
    PS_PORT_ZOOKEEPER,
    PS_PORT_HBASE,
    PS_PORT_THRIFT,
    PS_PORT_HTTP,
    PS_PORT_TLS,
} PsPortKind;

/* Greets the port as ZooKeeper's client does, which harms none of these and which each answers in
 * its own way. Takes two seconds at most. */
PsPortKind ps_port_identify(const PsAddress *address, const PsWireOptions *options,
                            const PsDeadline *deadline);

/* The same from what a port answered to that greeting, if it is not ZooKeeper's. */
PsPortKind ps_port_recognize(const GByteArray *answer);

/* Sets PS_ERROR_WRONG_GATEWAY, with what the port is and the address to use, and returns FALSE.
 * `kind` is not PS_PORT_UNKNOWN. */
gboolean ps_port_fail_wrong_kind(const PsAddress *address, PsPortKind kind, GError **error);
