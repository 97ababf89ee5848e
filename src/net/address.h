/* Where a server is. */
#pragma once

#include <glib.h>

#define PS_GATEWAY_PORT 9090

typedef enum {
    PS_SCHEME_THRIFT,
    PS_SCHEME_HTTP,
    PS_SCHEME_HTTPS,
    PS_SCHEME_DIRECT, /* one of HBase's own servers, or of ZooKeeper's */
} PsScheme;

typedef struct {
    PsScheme scheme;
    char *host;
    guint16 port;
    char *authority; /* "host:port", with an IPv6 address in brackets */
    char *origin;    /* "scheme://host:port", or the authority of a direct one: for messages */
    char *target;    /* the path and query, or "". A hosted service may keep a token here. */
} PsAddress;

/* HOST[:PORT], or a URL. An error never quotes `text`, which may hold a password. */
PsAddress *ps_address_parse(const char *text, PsScheme default_scheme, guint16 default_port,
                            GError **error);

/* A direct address, of a server that a cluster names. `host` has no brackets. */
PsAddress *ps_address_new(const char *host, guint port, GError **error);

/* The same from HOST[:PORT], with an IPv6 address in brackets; NULL if `text` is not that. The port
 * may be left out even where `default_port` is 0. */
PsAddress *ps_address_parse_authority(const char *text, guint16 default_port);

/* Immutable and counted, so threads may share one. */
PsAddress *ps_address_ref(PsAddress *address);
void ps_address_unref(PsAddress *address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsAddress, ps_address_unref)
