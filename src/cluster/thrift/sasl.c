#include "cluster/thrift/sasl.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define DEFAULT_SERVICE "hbase"
#define HANDSHAKE_HEADER_BYTES 5
#define LONGEST_REASON 120

enum {
    START = 1,
    OK,
    BAD,
    ERROR,
    COMPLETE
};

static gboolean send_step(PsLink *socket, guint8 status, gconstpointer payload, gsize size,
                          const PsDeadline *deadline, GError **error)
{
    g_autoptr(GByteArray) message = g_byte_array_new();
    g_byte_array_append(message, &status, 1);
    ps_frame_append(message, payload, size);
    return socket->send(socket, &(PsRequest){message}, deadline, error);
}

static gboolean send_token(PsLink *socket, guint8 status, GBytes *token, const PsDeadline *deadline,
                           GError **error)
{
    return send_step(socket, status, g_bytes_get_data(token, NULL), g_bytes_get_size(token),
                     deadline, error);
}

gboolean ps_sasl_is_refusal(guint8 byte)
{
    return byte == BAD || byte == ERROR;
}

gboolean ps_sasl_is_spoken(PsLink *socket, const PsDeadline *deadline)
{
    static const char mechanism[] = "X-PROBE";
    return send_step(socket, START, mechanism, strlen(mechanism), deadline, NULL) &&
           ps_link_fill(socket, 1, deadline, NULL) && ps_sasl_is_refusal(socket->inbox->data[0]);
}

static GBytes *receive_step(PsLink *socket, guint8 expected, const PsDeadline *deadline,
                            GError **error)
{
    if (!ps_link_fill(socket, 1, deadline, error))
        return NULL;
    guint8 status = socket->inbox->data[0];
    if (status != expected && !ps_sasl_is_refusal(status))
        return ps_fail_null(error, PS_ERROR_PROTOCOL, "it is no step of a SASL handshake");
    g_autoptr(GBytes) payload = ps_link_take_frame(socket, HANDSHAKE_HEADER_BYTES, deadline, error);
    if (payload == NULL || status == expected)
        return g_steal_pointer(&payload);

    gsize size = 0;
    const char *text = g_bytes_get_data(payload, &size);
    g_autofree char *shortened = g_strndup(size > 0 ? text : "", MIN(size, LONGEST_REASON));
    g_autoptr(GString) reason = g_string_new(NULL);
    ps_text_append_printable(reason, shortened);
    return ps_fail_null(error, PS_ERROR_AUTHENTICATION,
                        "the gateway turned down our Kerberos ticket (%s); --service and the "
                        "host in --server must match its hbase.thrift.kerberos.principal, and the "
                        "clocks must agree",
                        reason->str);
}

static PsKerberos *prove_identities(PsLink *socket, const PsAddress *address,
                                    const PsWireOptions *options, const PsDeadline *deadline,
                                    GError **error)
{
    static const char mechanism[] = "GSSAPI";
    g_autoptr(GBytes) ours = NULL;
    g_autoptr(PsKerberos) kerberos =
        ps_kerberos_start(options, options->service != NULL ? options->service : DEFAULT_SERVICE,
                          address->host, PS_KERBEROS_PLAIN, deadline, &ours, error);
    if (kerberos == NULL ||
        !send_step(socket, START, mechanism, strlen(mechanism), deadline, error) ||
        !send_token(socket, OK, ours, deadline, error))
        return NULL;
    g_autoptr(GBytes) theirs = receive_step(socket, OK, deadline, error);
    if (theirs == NULL || !ps_kerberos_finish(kerberos, theirs, error) ||
        !send_step(socket, OK, NULL, 0, deadline, error))
        return NULL;
    return g_steal_pointer(&kerberos);
}

static gboolean agree_on_terms(PsLink *socket, PsKerberos *kerberos, PsProtection least,
                               PsSaslTerms *terms, const PsDeadline *deadline, GError **error)
{
    g_autoptr(GBytes) offer = receive_step(socket, OK, deadline, error);
    g_autoptr(GBytes) choice =
        offer != NULL ? ps_sasl_answer_offer(kerberos, offer, least, terms, error) : NULL;
    if (choice == NULL || !send_token(socket, COMPLETE, choice, deadline, error))
        return FALSE;
    g_autoptr(GBytes) done = receive_step(socket, COMPLETE, deadline, error);
    return done != NULL;
}

gboolean ps_sasl_sign_in(PsLink **link, const PsAddress *address, const PsWireOptions *options,
                         const PsDeadline *deadline, PsProtection *agreed, GError **error)
{
    PsSaslTerms terms = {0};
    g_autoptr(PsKerberos) kerberos = prove_identities(*link, address, options, deadline, error);
    if (kerberos == NULL ||
        !agree_on_terms(*link, kerberos, options->protection, &terms, deadline, error))
        return FALSE;
    *link = ps_sasl_link_new(*link, g_steal_pointer(&kerberos), terms);
    *agreed = terms.protection;
    return TRUE;
}
