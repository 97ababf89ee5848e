#include "cluster/thrift/reply.h"

#include <thrift/c_glib/thrift_application_exception.h>

enum {
    RESULT_FIELD,
    EXCEPTION_FIELD
};

#define FAILURE_CODE_FIELD 2

static gboolean reject(ThriftProtocol *protocol, const char *reason)
{
    ps_transport_reject(PS_TRANSPORT(protocol->transport), reason);
    return FALSE;
}

/* A TApplicationException. Thrift's own class for it leaks. */
static gboolean check_failure(ThriftProtocol *protocol, PsReplyKind *kind)
{
    char *no_name = NULL;
    ThriftType type = T_STOP;
    gint16 id = 0;
    gint32 code = 0;
    gint32 read = thrift_protocol_read_struct_begin(protocol, &no_name, NULL);
    while (read >= 0) {
        read = thrift_protocol_read_field_begin(protocol, &no_name, &type, &id, NULL);
        if (read < 0 || type == T_STOP)
            break;
        read = id == FAILURE_CODE_FIELD && type == T_I32
                   ? thrift_protocol_read_i32(protocol, &code, NULL)
                   : thrift_protocol_skip(protocol, type, NULL);
    }
    *kind = code == THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN_METHOD ? PS_REPLY_UNKNOWN_METHOD
                                                                      : PS_REPLY_SERVER_FAILED;
    return read >= 0;
}

/* The generated code takes a missing result for a success, as if a table had no regions. */
static gboolean check_answer(ThriftProtocol *protocol, ThriftType result)
{
    char *no_name = NULL;
    ThriftType type = T_STOP;
    gint16 id = 0;
    if (thrift_protocol_read_struct_begin(protocol, &no_name, NULL) < 0 ||
        thrift_protocol_read_field_begin(protocol, &no_name, &type, &id, NULL) < 0)
        return FALSE;
    if (type == T_STOP)
        return result == T_VOID || reject(protocol, "it has no result");
    if (!(id == RESULT_FIELD && type == result) && !(id == EXCEPTION_FIELD && type == T_STRUCT))
        return reject(protocol, "its result is of another type");
    if (thrift_protocol_skip(protocol, type, NULL) < 0 ||
        thrift_protocol_read_field_begin(protocol, &no_name, &type, &id, NULL) < 0)
        return FALSE;
    return type == T_STOP || reject(protocol, "it has two results");
}

gboolean ps_reply_check(ThriftProtocol *protocol, ThriftType result, PsReplyKind *kind)
{
    g_autofree char *method = NULL;
    ThriftMessageType type = T_CALL;
    gint32 sequence = 0;
    *kind = PS_REPLY_ANSWER;
    if (thrift_protocol_read_message_begin(protocol, &method, &type, &sequence, NULL) < 0 ||
        !(type == T_EXCEPTION ? check_failure(protocol, kind) : check_answer(protocol, result)))
        return reject(protocol, "it is not valid Thrift");
    const PsTransport *transport = PS_TRANSPORT(protocol->transport);
    return transport->position == transport->link->inbox->len ||
           reject(protocol, "more follows its end");
}
