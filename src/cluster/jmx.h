/* The request counts that a region server's web UI shows. */
#pragma once

#include <gio/gio.h>

#include "cluster/cluster.h"
#include "net/options.h"

typedef struct {
    guint64 reads;
    guint64 writes;
} PsRequestCounts;

/* Checks an address, HOST[:PORT] or an http:// or https:// URL, and opens no socket. */
gboolean ps_jmx_check_address(const char *address, GError **error);

/* The web UIs that the user named, and how to reach them. Both are borrowed. */
typedef struct {
    const char *const *addresses; /* ends with NULL */
    const PsWireOptions *options;
} PsJmxSource;

/* ps_jmx_read_request_counts for each of the source's addresses. */
gboolean ps_jmx_read_all(const PsCluster *cluster, const PsJmxSource *source, GHashTable *counts,
                         GError **error);

/* Asks the region server at `address`, and adds to `counts` (encoded region name to
 * PsRequestCounts, both freed with g_free). A region that is there already keeps the larger counts.
 * Of `options` it uses the timeout, the CA, the client certificate and Kerberos; never the
 * gateway's headers. */
gboolean ps_jmx_read_request_counts(const char *address, const PsWireOptions *options,
                                    GCancellable *cancellable, GHashTable *counts, GError **error);

/* The same for a page that is in memory. */
gboolean ps_jmx_parse_request_counts(const char *page, gsize size, GHashTable *counts,
                                     GError **error);
