/* What both routes share of SASL's GSSAPI mechanism (RFC 4752): the choice of a protection, and the
 * packets that follow it. */
#pragma once

#include "net/kerberos.h"
#include "net/link.h"

typedef struct {
    PsProtection protection;
    gsize piece_size; /* of a request, before it is wrapped */
} PsSaslTerms;

/* Takes the strongest protection in the server's wrapped `offer`, and refuses less than `least`.
 * Returns the wrapped answer. */
GBytes *ps_sasl_answer_offer(PsKerberos *kerberos, GBytes *offer, PsProtection least,
                             PsSaslTerms *terms, GError **error);

/* Carries packets that begin with their length, and are wrapped above the level of authentication.
 * Takes `below` and `kerberos`. */
PsLink *ps_sasl_link_new(PsLink *below, PsKerberos *kerberos, PsSaslTerms terms);

/* As --protection and HBase spell it. */
const char *ps_protection_name(PsProtection protection);
