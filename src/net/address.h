/* Where a server is. */
#pragma once

#include <glib.h>

typedef enum {
    PS_SCHEME_THRIFT,
    PS_SCHEME_HTTP,
    PS_SCHEME_HTTPS,
} PsScheme;

typedef struct {
    PsScheme scheme;
    char *host;
    guint16 port;
    char *authority; /* "host:port", with an IPv6 address in brackets */
    char *origin;    /* "scheme://host:port": the only form for messages */
    char *target;    /* the path and query, or "". A hosted service may keep a token here. */
} PsAddress;

/* HOST[:PORT], or a URL. An error never quotes `text`, which may hold a password. */
PsAddress *ps_address_parse(const char *text, PsScheme default_scheme, guint16 default_port,
                            GError **error);

/* Immutable and counted, so threads may share one. */
PsAddress *ps_address_ref(PsAddress *address);
void ps_address_unref(PsAddress *address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsAddress, ps_address_unref)
