/* Thrift over HTTP: one POST a call. A response's body is never quoted, since an error page may
 * echo the request's secret headers. */
#include "cluster/thrift/http-link.h"
#include "base/error.h"
#include "net/http.h"

#define DEFAULT_SERVICE "HTTP"

typedef struct {
    PsLink link;
    const PsAddress *address;
    const PsWireOptions *options;
    PsHttp *http;
    GStrv headers;
    PsSilenceWatch watch;    /* cleared after the first request */
    PsHttpResponse response; /* the latest */
} HttpLink;

static gboolean explain_unauthorized(const PsWireOptions *options, const PsHttpResponse *response,
                                     GError **error)
{
    if (ps_wire_uses_kerberos(options))
        return ps_fail(error, PS_ERROR_AUTHENTICATION,
                       "the gateway turned down our Kerberos ticket (HTTP 401); --service and the "
                       "host in --server must match its hbase.thrift.spnego.principal, and the "
                       "clocks must agree");
    if (response->offers_kerberos)
        return ps_fail(error, PS_ERROR_AUTHENTICATION,
                       "the gateway asks for Kerberos (HTTP 401); pass --kerberos after kinit, or "
                       "--keytab");
    return ps_fail(error, PS_ERROR_AUTHENTICATION,
                   "the gateway wants other credentials (HTTP 401); give them in --headers-file or "
                   "HBASE_PRESPLIT_HEADERS");
}

static gboolean explain_status(const PsWireOptions *options, const PsHttpResponse *response,
                               GError **error)
{
    long status = response->status;
    if (status == 401)
        return explain_unauthorized(options, response, error);
    if ((status == 403 || status == 500) && options->do_as != NULL)
        return ps_fail(error, PS_ERROR_ACCESS_DENIED,
                       "the gateway refused --do-as (HTTP %ld); it needs "
                       "hbase.thrift.support.proxyuser, and hadoop.proxyuser rules that allow us",
                       status);
    if (status == 403)
        return ps_fail(error, PS_ERROR_ACCESS_DENIED,
                       "the gateway forbids the request (HTTP 403); check the credentials in "
                       "--headers-file or HBASE_PRESPLIT_HEADERS");
    if (status == 413)
        return ps_fail(error, PS_ERROR_REFUSED,
                       "the request is too large (HTTP 413); raise the body limit of the proxy in "
                       "front of the gateway");
    /* A proxy says these when it has lost the gateway, perhaps after passing the call on. */
    if (status == 408 || status == 429 || (status >= 502 && status <= 504))
        return ps_fail(error, PS_ERROR_CONNECTION_LOST,
                       "a proxy could not get the gateway's answer (HTTP %ld)", status);
    if (status >= 500)
        return ps_fail(error, PS_ERROR_REFUSED, "the gateway failed (HTTP %ld); its log says why",
                       status);
    return ps_fail(error, PS_ERROR_WRONG_GATEWAY,
                   "the server answers HTTP %ld%s, so it is no Thrift gateway; check the scheme, "
                   "port and path in --server",
                   status, status / 100 == 3 ? ", a redirect that we do not follow" : "");
}

static gboolean post(PsLink *link, const PsRequest *request, const PsDeadline *deadline,
                     GError **error)
{
    HttpLink *self = (HttpLink *)link;
    const PsWireOptions *options = self->options;
    PsHttpRequest call = {self->address->target, request->bytes, (const char *const *)self->headers,
                          .limit = link->limit, .watch = &self->watch};
    if (ps_wire_uses_kerberos(options))
        call.service = options->service != NULL ? options->service : DEFAULT_SERVICE;
    return ps_http_exchange(self->http, &call, deadline, &self->response, link->inbox, error) &&
           (self->response.status == 200 || explain_status(options, &self->response, error));
}

/* The whole body came with the POST. */
static gboolean receive_nothing(PsLink *link, const PsDeadline *deadline G_GNUC_UNUSED,
                                GError **error)
{
    if (!((HttpLink *)link)->response.gives_body_size)
        return ps_fail(error, PS_ERROR_CONNECTION_LOST, "the server closed the connection");
    return ps_fail(error, PS_ERROR_PROTOCOL, "the HTTP body ends too soon");
}

static void clear_http(PsLink *link)
{
    ps_http_free(((HttpLink *)link)->http);
    g_strfreev(((HttpLink *)link)->headers);
}

static GStrv list_headers(const PsWireOptions *options)
{
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
    g_strv_builder_add_many(headers, "Content-Type: application/x-thrift",
                            "Accept: application/x-thrift", NULL);
    if (options->do_as != NULL) {
        g_autofree char *do_as = g_strconcat("doAs: ", options->do_as, NULL);
        g_strv_builder_add(headers, do_as);
    }
    if (options->headers != NULL)
        g_strv_builder_addv(headers, (const char **)options->headers);
    return g_strv_builder_end(headers);
}

PsLink *ps_http_link_new(const PsAddress *address, const PsWireOptions *options,
                         const PsSilenceWatch *watch)
{
    HttpLink *self = ps_link_new(sizeof(HttpLink), NULL);
    self->link.send = post;
    self->link.receive = receive_nothing;
    self->link.clear = clear_http;
    self->address = address;
    self->options = options;
    self->http = ps_http_new(address, options);
    self->headers = list_headers(options);
    if (watch != NULL)
        self->watch = *watch;
    return &self->link;
}
