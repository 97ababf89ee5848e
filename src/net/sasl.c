#include "net/sasl.h"

#include <string.h>

#include "base/error.h"
#include "base/key.h"

/* More than Kerberos adds to a message with any cipher. */
#define WRAPPING_BYTES 256

typedef struct {
    PsLink link;
    PsKerberos *kerberos;
    PsSaslTerms terms;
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

/* The offer is a byte of levels, and the largest message that the server takes in three more. */
static gboolean choose_terms(GBytes *offer, PsProtection least, PsSaslTerms *terms, GError **error)
{
    gsize size = 0;
    const guint8 *offered = g_bytes_get_data(offer, &size);
    if (size != 4 || (offered[0] & 7) == 0)
        return ps_fail(error, PS_ERROR_PROTOCOL, "it offers no level of protection");
    terms->protection = PS_PROTECTION_PRIVACY;
    while (terms->protection > PS_PROTECTION_AUTHENTICATION &&
           (offered[0] & protection_bit(terms->protection)) == 0)
        terms->protection--;
    if (terms->protection < least)
        return ps_fail(
            error, PS_ERROR_AUTHENTICATION,
            "the server offers only %s, and --protection asks for %s; lower it, or raise "
            "hbase.rpc.protection, or on a gateway hbase.thrift.security.qop",
            ps_protection_name(terms->protection), ps_protection_name(least));
    gsize largest = ps_bytes_get_number(offered + 1, 3);
    terms->piece_size = MAX(largest, 2 * WRAPPING_BYTES) - WRAPPING_BYTES;
    return TRUE;
}

GBytes *ps_sasl_answer_offer(PsKerberos *kerberos, GBytes *offer, PsProtection least,
                             PsSaslTerms *terms, GError **error)
{
    g_autoptr(GBytes) clear = ps_kerberos_unwrap(kerberos, FALSE, offer, error);
    if (clear == NULL || !choose_terms(clear, least, terms, error))
        return NULL;
    guint8 choice[4] = {protection_bit(terms->protection)};
    if (terms->protection != PS_PROTECTION_AUTHENTICATION)
        memset(choice + 1, 0xFF, 3);
    return ps_kerberos_wrap(kerberos, FALSE, choice, sizeof choice, error);
}

static gboolean append_wrapped(SaslLink *self, GByteArray *frames, const GByteArray *request,
                               GError **error)
{
    for (gsize done = 0; done < request->len; done += self->terms.piece_size) {
        g_autoptr(GBytes) piece = ps_kerberos_wrap(
            self->kerberos, self->terms.protection == PS_PROTECTION_PRIVACY, request->data + done,
            MIN(self->terms.piece_size, request->len - done), error);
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
    if (self->terms.protection == PS_PROTECTION_AUTHENTICATION)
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
        self->terms.protection == PS_PROTECTION_AUTHENTICATION
            ? g_bytes_ref(frame)
            : ps_kerberos_unwrap(self->kerberos, self->terms.protection == PS_PROTECTION_PRIVACY,
                                 frame, error);
    if (clear == NULL)
        return FALSE;
    g_byte_array_append(link->inbox, g_bytes_get_data(clear, NULL), g_bytes_get_size(clear));
    return TRUE;
}

static void clear_sasl(PsLink *link)
{
    ps_kerberos_free(((SaslLink *)link)->kerberos);
}

PsLink *ps_sasl_link_new(PsLink *below, PsKerberos *kerberos, PsSaslTerms terms)
{
    SaslLink *self = ps_link_new(sizeof(SaslLink), below);
    self->link.send = send_protected;
    self->link.receive = receive_protected;
    self->link.clear = clear_sasl;
    self->kerberos = kerberos;
    self->terms = terms;
    return &self->link;
}
