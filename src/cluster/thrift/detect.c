/* Finding a gateway's mode, by a call that has no arguments and does not touch the cluster.
 *
 * A gateway closes the connection on a dialect that is not its own, with exceptions that stay
 * silent: a Kerberos gateway on anything plain, an unframed binary one on frames or SASL (and
 * before HBase 2.4 on HTTP or TLS), and a non-blocking one on SASL. */
#include "base/error.h"
#include "cluster/thrift/call.h"
#include "cluster/thrift/descriptor.h"
#include "cluster/thrift/gateway.h"
#include "cluster/thrift/sasl.h"
#include "net/socket.h"

/* How long a probe may go unanswered before we ask on the side whether it ever will be. */
#define PATIENCE (G_TIME_SPAN_SECOND / 2)
#define SIDE_QUESTION_TIME (2 * G_TIME_SPAN_SECOND)

/* In the order of trying. Unframed binary is first, since it would wait on a frame for ever. */
static const PsMode modes[] = {
    {PS_CARRIER_SOCKET, FALSE}, {PS_CARRIER_FRAMES, FALSE}, {PS_CARRIER_SOCKET, TRUE},
    {PS_CARRIER_FRAMES, TRUE},  {PS_CARRIER_SASL, FALSE},   {PS_CARRIER_SASL, TRUE},
    {PS_CARRIER_HTTP, FALSE},   {PS_CARRIER_HTTPS, FALSE},
};

typedef struct {
    PsGateway *gateway;
    PsDeadline deadline;
    PsReplyKind reply; /* to the probe that was answered */
    PsMode heard;      /* what the server has shown itself to speak */
} Search;

static gboolean is_plain(PsMode mode)
{
    return mode.carrier == PS_CARRIER_SOCKET || mode.carrier == PS_CARRIER_FRAMES;
}

static gboolean is_allowed(const PsGateway *gateway, PsMode mode)
{
    const PsWireOptions *options = gateway->options;
    if (options->protocol == (mode.compact ? PS_PROTOCOL_BINARY : PS_PROTOCOL_COMPACT))
        return FALSE;
    if (gateway->address->scheme != PS_SCHEME_THRIFT)
        return mode.carrier ==
               (gateway->address->scheme == PS_SCHEME_HTTP ? PS_CARRIER_HTTP : PS_CARRIER_HTTPS);
    if (ps_wire_uses_kerberos(options))
        return mode.carrier == PS_CARRIER_SASL;
    return (mode.carrier == PS_CARRIER_SOCKET && options->framing != PS_FRAMING_FRAMED) ||
           (mode.carrier == PS_CARRIER_FRAMES && options->framing != PS_FRAMING_UNFRAMED);
}

static gboolean probe(PsGateway *gateway, PsMode mode, const PsSilenceWatch *watch,
                      const PsDeadline *deadline, PsReplyKind *reply, GError **error)
{
    ps_gateway_set_mode(gateway, mode);
    SEND(get_thrift_server_type, gateway);
    return ps_call_send(gateway, &(PsExchange){T_I32, .watch = watch}, deadline, reply, error);
}

/* Side questions only serve to tell the user what to change. They have a connection of their own
 * and carry nothing of the user's. */
static PsDeadline side_deadline(const Search *search)
{
    GTimeSpan left = search->deadline.end - g_get_monotonic_time();
    return ps_deadline_within(&search->deadline, MIN(SIDE_QUESTION_TIME, left / 2));
}

static void ask_whether_sasl(Search *search)
{
    PsDeadline deadline = side_deadline(search);
    g_autoptr(PsLink) socket = ps_socket_link_new(search->gateway->address,
                                                  search->gateway->options, NULL, &deadline, NULL);
    if (socket != NULL && ps_sasl_is_spoken(socket, &deadline))
        search->heard = (PsMode){PS_CARRIER_SASL};
}

/* Returns whether the server closed the connection, so that another mode is worth a question. */
static gboolean ask_whether(Search *search, PsMode mode)
{
    g_autoptr(PsGateway) side = ps_gateway_dup(search->gateway, NULL);
    PsDeadline deadline = side_deadline(search);
    PsReplyKind reply = PS_REPLY_ANSWER;
    g_autoptr(GError) cause = NULL;
    if (probe(side, mode, NULL, &deadline, &reply, &cause))
        search->heard = mode;
    else
        search->heard = (PsMode){ps_channel_overheard(side->channel)};
    return ps_error_is(cause, PS_ERROR_CONNECTION_LOST);
}

static gboolean has_heard(const Search *search)
{
    return search->heard.carrier != PS_CARRIER_UNKNOWN;
}

static void try_other_modes(Search *search)
{
    for (gsize i = 0; is_plain(modes[i]) && !has_heard(search); i++)
        if (!ask_whether(search, modes[i]))
            return;
}

static gboolean look_behind_silence(gpointer data, GError **error)
{
    Search *search = data;
    PsMode tried = search->gateway->mode;
    if (tried.carrier != PS_CARRIER_SOCKET)
        try_other_modes(search);
    if (tried.carrier != PS_CARRIER_SASL && !has_heard(search))
        ask_whether_sasl(search);
    if (search->heard.carrier == tried.carrier)
        search->heard = (PsMode){PS_CARRIER_UNKNOWN};
    return !has_heard(search) ||
           ps_fail(error, PS_ERROR_CONNECTION_LOST, "the gateway did not answer");
}

/* On failure, `error` is the channel's. */
static gboolean try_allowed_modes(Search *search, GError **error)
{
    PsGateway *gateway = search->gateway;
    PsSilenceWatch watch = {MIN(PATIENCE, gateway->timeout / 4), look_behind_silence, search};
    g_autoptr(GError) cause = NULL;
    search->heard = (PsMode){PS_CARRIER_UNKNOWN};
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (!is_allowed(gateway, modes[i]))
            continue;
        g_clear_error(&cause);
        if (probe(gateway, modes[i], &watch, &search->deadline, &search->reply, &cause))
            return TRUE;
        if (!has_heard(search))
            search->heard = (PsMode){ps_channel_overheard(gateway->channel)};
        if (has_heard(search) || !ps_error_is(cause, PS_ERROR_CONNECTION_LOST))
            break;
    }
    return ps_fail_with(error, &cause);
}

static gboolean explain_mismatch(const PsGateway *gateway, PsMode heard, GError **error)
{
    const char *origin = gateway->address->origin;
    const char *authority = gateway->address->authority;
    gboolean over_http = gateway->address->scheme != PS_SCHEME_THRIFT;
    if (heard.carrier == PS_CARRIER_HTTP || heard.carrier == PS_CARRIER_HTTPS) {
        gboolean tls = heard.carrier == PS_CARRIER_HTTPS;
        return ps_fail(error, PS_ERROR_WRONG_GATEWAY,
                       "%s: the server speaks %s; if it is the gateway, use --server %s://%s",
                       origin, tls ? "HTTPS" : "HTTP without TLS", tls ? "https" : "http",
                       authority);
    }
    if (over_http)
        return ps_fail(error, PS_ERROR_WRONG_GATEWAY,
                       "%s: the gateway speaks Thrift on a socket, without HTTP or TLS; use "
                       "--server thrift://%s",
                       origin, authority);
    if (heard.carrier == PS_CARRIER_SASL)
        return ps_fail(
            error, PS_ERROR_AUTHENTICATION,
            "%s: the gateway asks for Kerberos; pass --kerberos after kinit, or --keytab", origin);
    if (ps_wire_uses_kerberos(gateway->options))
        return ps_fail(error, PS_ERROR_WRONG_GATEWAY,
                       "%s: the gateway answers without Kerberos, and we do not fall back; if that "
                       "is right, drop --kerberos",
                       origin);
    return ps_fail(error, PS_ERROR_WRONG_GATEWAY,
                   "%s: the gateway speaks --transport %s --protocol %s; pass those, or neither",
                   origin, heard.carrier == PS_CARRIER_FRAMES ? "framed" : "unframed",
                   heard.compact ? "compact" : "binary");
}

static gboolean explain_failure(const PsGateway *gateway, const GError *cause, GError **error)
{
    const char *origin = gateway->address->origin;
    if (ps_error_is(cause, PS_ERROR_TIMEOUT))
        return ps_fail(error, PS_ERROR_TIMEOUT,
                       "%s: %s; check the scheme and port in --server, or raise --timeout", origin,
                       cause->message);
    if (ps_error_is(cause, PS_ERROR_CONNECTION_LOST))
        return ps_fail(error, PS_ERROR_CONNECTION_LOST,
                       "%s: %s; check that --server names a running Thrift2 gateway%s", origin,
                       cause->message,
                       gateway->mode.carrier == PS_CARRIER_HTTPS
                           ? ", and whether it wants a client certificate (--cert-file)"
                       : gateway->mode.carrier == PS_CARRIER_SASL
                           ? ", and that --service and --protocol fit it"
                           : "");
    return ps_call_explain(gateway, cause, error);
}

static gboolean find_mode(Search *search, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (try_allowed_modes(search, &cause))
        return TRUE;
    if (ps_error_is(cause, PS_ERROR_CONNECTION_LOST) || ps_error_is(cause, PS_ERROR_PROTOCOL))
        try_other_modes(search);
    if (!has_heard(search))
        return explain_failure(search->gateway, cause, error);

    /* Only a plain gateway's answer tells its protocol. */
    if (!is_plain(search->heard))
        search->heard.compact = search->gateway->mode.compact;
    if (!is_allowed(search->gateway, search->heard))
        return explain_mismatch(search->gateway, search->heard, error);

    /* It does speak our mode, so a connection broke for another reason. */
    g_clear_error(&cause);
    return try_allowed_modes(search, &cause) || explain_failure(search->gateway, cause, error);
}

/* Thrift1 would read the split keys of a createTable as structs. A second gateway on its host must
 * keep off both of its ports. */
static gboolean refuse_thrift1(const PsGateway *gateway, const char *what, GError **error)
{
    return ps_fail(
        error, PS_ERROR_WRONG_GATEWAY,
        "%s is %s, which cannot create a pre-split table; use no gateway, with --server "
        "hbase+zk://HOSTS or --hbase-conf DIR, or start one of HBase 2.2 or later on a free "
        "port with `hbase thrift2 start -p PORT --infoport -1`, and name it in --server",
        gateway->address->origin, what);
}

/* HBase 2.2 cannot say which service it is, but only its Thrift2 knows tableExists. */
static gboolean check_old_gateway(PsGateway *gateway, GError **error)
{
    g_autoptr(HbTTableName) meta = ps_table_name_to_thrift("hbase:meta");
    SEND(table_exists, gateway, meta);
    g_autoptr(GError) cause = NULL;
    if (ps_call_exchange(gateway, &(PsCall){PS_CALL_READ, T_BOOL}, &cause))
        return TRUE;
    if (ps_error_is(cause, PS_ERROR_WRONG_GATEWAY))
        return refuse_thrift1(gateway, "a Thrift1 gateway or one older than HBase 2.2", error);
    return ps_fail_with(error, &cause);
}

static gboolean check_thrift2(PsGateway *gateway, PsReplyKind reply, GError **error)
{
    gateway->is_before_2_3 = reply != PS_REPLY_ANSWER;
    if (gateway->is_before_2_3)
        return check_old_gateway(gateway, error);
    HbTThriftServerType type = 0;
    hb_t_h_base_service_client_recv_get_thrift_server_type(gateway->client, &type, NULL);
    if (type == HB_T_THRIFT_SERVER_TYPE_ONE)
        return refuse_thrift1(gateway, "a Thrift1 gateway", error);
    return type == HB_T_THRIFT_SERVER_TYPE_TWO ||
           ps_call_reject(gateway, "it names an unknown service", error);
}

gboolean ps_gateway_connect(PsGateway *gateway, GError **error)
{
    Search search = {gateway, ps_deadline_after(gateway->timeout, gateway->cancellable)};
    gateway->joins_frames = FALSE;
    if (!find_mode(&search, error))
        return FALSE;
    gateway->protection = ps_channel_protection(gateway->channel);
    return check_thrift2(gateway, search.reply, error);
}
