#include "cluster/thrift/sasl.h"

#include <string.h>

#include "base/error.h"
#include "base/key.h"
#include "base/text.h"
#include "net/kerberos.h"

#define DEFAULT_SERVICE "hbase"
#define HANDSHAKE_HEADER_BYTES 5
#define LONGEST_REASON 120

/* More than Kerberos adds to a message with any cipher. */
#define WRAPPING_BYTES 256

enum {
    START = 1,
    OK,
    BAD,
    ERROR,
    COMPLETE
};

typedef struct {
    PsLink link;
    PsKerberos *kerberos;
    PsProtection protection;
    gsize piece_size; /* of a request, before it is wrapped */
} SaslLink;

const char *ps_protection_name(PsProtection protection)
{
    static const char *const names[] = {"any", "authentication", "integrity", "privacy"};
    return names[protection];
}

/* RFC 4752 gives each level a bit. */
static guint8 protection_bit(PsProtection protection)
{
    return 1U << (protection - PS_PROTECTION_AUTHENTICATION);
}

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

static gboolean prove_identities(SaslLink *self, const PsAddress *address,
                                 const PsWireOptions *options, const PsDeadline *deadline,
                                 GError **error)
{
    static const char mechanism[] = "GSSAPI";
    PsLink *socket = self->link.below;
    g_autoptr(GBytes) ours = NULL;
    self->kerberos =
        ps_kerberos_start(options, options->service != NULL ? options->service : DEFAULT_SERVICE,
                          address->host, PS_KERBEROS_PLAIN, deadline, &ours, error);
    if (self->kerberos == NULL ||
        !send_step(socket, START, mechanism, strlen(mechanism), deadline, error) ||
        !send_token(socket, OK, ours, deadline, error))
        return FALSE;
    g_autoptr(GBytes) theirs = receive_step(socket, OK, deadline, error);
    return theirs != NULL && ps_kerberos_finish(self->kerberos, theirs, error) &&
           send_step(socket, OK, NULL, 0, deadline, error);
}

/* The offer is a byte of levels, and the largest message that the gateway takes in three more. */
static gboolean choose_protection(SaslLink *self, GBytes *offer, PsProtection least, GError **error)
{
    gsize size = 0;
    const guint8 *terms = g_bytes_get_data(offer, &size);
    if (size != 4 || (terms[0] & 7) == 0)
        return ps_fail(error, PS_ERROR_PROTOCOL, "it offers no level of protection");
    self->protection = PS_PROTECTION_PRIVACY;
    while (self->protection > PS_PROTECTION_AUTHENTICATION &&
           (terms[0] & protection_bit(self->protection)) == 0)
        self->protection--;
    if (self->protection < least)
        return ps_fail(error, PS_ERROR_AUTHENTICATION,
                       "the gateway offers only %s, and --protection asks for %s; lower it, or "
                       "raise the gateway's hbase.thrift.security.qop",
                       ps_protection_name(self->protection), ps_protection_name(least));
    gsize largest = ps_bytes_get_number(terms + 1, 3);
    self->piece_size = MAX(largest, 2 * WRAPPING_BYTES) - WRAPPING_BYTES;
    return TRUE;
}

static gboolean agree_on_protection(SaslLink *self, PsProtection least, const PsDeadline *deadline,
                                    GError **error)
{
    PsLink *socket = self->link.below;
    g_autoptr(GBytes) wrapped = receive_step(socket, OK, deadline, error);
    g_autoptr(GBytes) offer =
        wrapped != NULL ? ps_kerberos_unwrap(self->kerberos, FALSE, wrapped, error) : NULL;
    if (offer == NULL || !choose_protection(self, offer, least, error))
        return FALSE;

    guint8 terms[4] = {protection_bit(self->protection)};
    if (self->protection != PS_PROTECTION_AUTHENTICATION)
        memset(terms + 1, 0xFF, 3);
    g_autoptr(GBytes) choice = ps_kerberos_wrap(self->kerberos, FALSE, terms, sizeof terms, error);
    if (choice == NULL || !send_token(socket, COMPLETE, choice, deadline, error))
        return FALSE;
    g_autoptr(GBytes) done = receive_step(socket, COMPLETE, deadline, error);
    return done != NULL;
}

gboolean ps_sasl_link_authenticate(PsLink *link, const PsAddress *address,
                                   const PsWireOptions *options, const PsDeadline *deadline,
                                   PsProtection *agreed, GError **error)
{
    SaslLink *self = (SaslLink *)link;
    if (!prove_identities(self, address, options, deadline, error) ||
        !agree_on_protection(self, options->protection, deadline, error))
        return FALSE;
    *agreed = self->protection;
    return TRUE;
}

static gboolean append_wrapped(SaslLink *self, GByteArray *frames, const GByteArray *request,
                               GError **error)
{
    for (gsize done = 0; done < request->len; done += self->piece_size) {
        g_autoptr(GBytes) piece = ps_kerberos_wrap(
            self->kerberos, self->protection == PS_PROTECTION_PRIVACY, request->data + done,
            MIN(self->piece_size, request->len - done), error);
        if (piece == NULL)
            return FALSE;
        ps_frame_append(frames, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    }
    return TRUE;
}

static gboolean send_protected(PsLink *link, const PsRequest *request, const PsDeadline *deadline,
                               GError **error)
{
    SaslLink *self = (SaslLink *)link;
    g_autoptr(GByteArray) frames = g_byte_array_new();
    if (self->protection == PS_PROTECTION_AUTHENTICATION)
        ps_frame_append(frames, request->bytes->data, request->bytes->len);
    else if (!append_wrapped(self, frames, request->bytes, error))
        return FALSE;
    return link->below->send(link->below, &(PsRequest){frames}, deadline, error);
}

static gboolean receive_protected(PsLink *link, const PsDeadline *deadline, GError **error)
{
    SaslLink *self = (SaslLink *)link;
    g_autoptr(GBytes) frame = ps_link_take_frame(link->below, 4, deadline, error);
    if (frame == NULL)
        return FALSE;
    g_autoptr(GBytes) clear =
        self->protection == PS_PROTECTION_AUTHENTICATION
            ? g_bytes_ref(frame)
            : ps_kerberos_unwrap(self->kerberos, self->protection == PS_PROTECTION_PRIVACY, frame,
                                 error);
    if (clear == NULL)
        return FALSE;
    g_byte_array_append(link->inbox, g_bytes_get_data(clear, NULL), g_bytes_get_size(clear));
    return TRUE;
}

static void clear_sasl(PsLink *link)
{
    ps_kerberos_free(((SaslLink *)link)->kerberos);
}

PsLink *ps_sasl_link_new(PsLink *below)
{
    PsLink *link = ps_link_new(sizeof(SaslLink), below);
    link->send = send_protected;
    link->receive = receive_protected;
    link->clear = clear_sasl;
    return link;
}
