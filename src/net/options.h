/* How to reach a gateway. The strings are borrowed, and NULL where they are not given. */
#pragma once

#include "net/address.h"

#define PS_DEFAULT_FRAME_LIMIT (G_GUINT64_CONSTANT(2) << 20)

typedef enum {
    PS_FRAMING_DETECT,
    PS_FRAMING_UNFRAMED,
    PS_FRAMING_FRAMED,
} PsFraming;

typedef enum {
    PS_PROTOCOL_DETECT,
    PS_PROTOCOL_BINARY,
    PS_PROTOCOL_COMPACT,
} PsProtocol;

typedef enum {
    PS_PROTECTION_ANY, /* the strongest that the gateway offers */
    PS_PROTECTION_AUTHENTICATION,
    PS_PROTECTION_INTEGRITY,
    PS_PROTECTION_PRIVACY,
} PsProtection;

typedef struct {
    const char *url;     /* --server: HOST[:PORT], thrift://, http:// or https:// */
    GTimeSpan timeout;   /* --timeout: bounds one call, connecting included */
    PsFraming framing;   /* --transport */
    PsProtocol protocol; /* --protocol */
    guint64 frame_limit; /* --frame-limit: the largest frame that the gateway takes */

    const char *ca_file;          /* --ca-file */
    const char *certificate_file; /* --cert-file */
    const char *key_file;         /* --key-file */
    const char *key_password;     /* HBASE_PRESPLIT_KEY_PASSWORD */
    const char *const *headers;   /* "Name: value", from --headers-file and HBASE_PRESPLIT_HEADERS;
                                   * ends with NULL. Secret: never quote one in a message. */
    const char *do_as;            /* --do-as */

    gboolean kerberos;       /* --kerberos: SASL on a socket, SPNEGO over HTTP */
    const char *service;     /* --service: the first part of the gateway's principal */
    const char *keytab;      /* --keytab; else the ticket cache */
    const char *principal;   /* --principal */
    PsProtection protection; /* --protection: the least that we accept */
} PsWireOptions;

/* A keytab, a principal or a protection level asks for Kerberos too. */
gboolean ps_wire_uses_kerberos(const PsWireOptions *options);

/* Whether `line` is "Name: value". */
gboolean ps_wire_is_header(const char *line);

/* Refuses options that contradict each other or the address, name a file that cannot be read, or
 * need a feature that this build lacks. */
gboolean ps_wire_check_options(const PsWireOptions *options, const PsAddress *address,
                               GError **error);
