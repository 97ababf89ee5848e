/* One Kerberos security context, through GSS-API. Errors say what to change. */
#pragma once

#include "net/options.h"
#include "net/waiting.h"

typedef struct PsKerberos PsKerberos;

typedef enum {
    PS_KERBEROS_PLAIN,  /* tokens for SASL's GSSAPI mechanism */
    PS_KERBEROS_SPNEGO, /* tokens for HTTP's Negotiate */
} PsKerberosTokens;

/* PS_ERROR_USAGE in a build without GSS-API. */
gboolean ps_kerberos_check_built(GError **error);

/* Gets a ticket for `service` on `host`, from the keytab in `options` or else the ticket cache,
 * and gives the first token to send. `service` is NAME[/HOST][@REALM], where a HOST that is left
 * out or written _HOST stands for `host`. */
PsKerberos *ps_kerberos_start(const PsWireOptions *options, const char *service, const char *host,
                              PsKerberosTokens tokens, const PsDeadline *deadline, GBytes **token,
                              GError **error);

/* Checks the token by which the server proves who it is. */
gboolean ps_kerberos_finish(PsKerberos *kerberos, GBytes *token, GError **error);

/* Signs, and with `encrypt` also encrypts. */
GBytes *ps_kerberos_wrap(PsKerberos *kerberos, gboolean encrypt, const guint8 *data, gsize size,
                         GError **error);

/* Refuses a message that was changed, replayed or reordered, or with `encrypted` sent in clear. */
GBytes *ps_kerberos_unwrap(PsKerberos *kerberos, gboolean encrypted, GBytes *message,
                           GError **error);

void ps_kerberos_free(PsKerberos *kerberos);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsKerberos, ps_kerberos_free)
