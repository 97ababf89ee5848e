/* The first reading of a reply: to its end, to learn that it is whole and of the right shape. The
 * generated code, which checks neither, reads it afterwards from memory. */
#pragma once

#include "cluster/thrift/protocol.h"

typedef enum {
    PS_REPLY_ANSWER,         /* the result, or the exception that the IDL declares */
    PS_REPLY_UNKNOWN_METHOD, /* the server has no such call */
    PS_REPLY_SERVER_FAILED,  /* "Internal error", which is all that the server tells */
} PsReplyKind;

/* `result` is the call's return type, or T_VOID. On failure the transport has the reason. */
gboolean ps_reply_check(ThriftProtocol *protocol, ThriftType result, PsReplyKind *kind);
