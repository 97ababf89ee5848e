#include "cluster/jmx.h"

#include <string.h>

#include "base/error.h"
#include "cluster/call-log.h"
#include "net/http.h"
#include "net/link.h"

#define DEFAULT_PORT 16030
#define QUERY "/jmx?qry=Hadoop:service=HBase,name=RegionServer,sub=Regions"

/* Ten times what a region server can carry. Colliding names make a GHashTable quadratic. */
#define MAX_REGIONS 20000

/* After a region closes, its server stops and starts all its metrics to be rid of that region's.
 * Until they are back, which takes half a second or more, the page lists none. */
#define LONGEST_GAP (5 * G_TIME_SPAN_SECOND)
#define PAUSE_IN_GAP (100 * G_TIME_SPAN_MILLISECOND)

/* The page is JSON with dozens of numbers a region. Picking ours out takes no memory, where a tree
 * of it would take twenty times the page. */
#define COUNTER                                                                                    \
    "_region_([0-9a-f]{32})_metric_(read|write)RequestCount\"\\s*+:\\s*+([0-9]{1,19}+)\\s*+[,}]"

static PsAddress *parse_address(const char *text, GError **error)
{
    g_autoptr(PsAddress) address = ps_address_parse(text, PS_SCHEME_HTTP, DEFAULT_PORT, error);
    if (address == NULL || !ps_http_check_built(error))
        return NULL;
    if (address->scheme == PS_SCHEME_THRIFT)
        return ps_fail_null(error, PS_ERROR_USAGE,
                            "a JMX address is that of a region server's web UI: HOST[:PORT], or an "
                            "http:// or https:// URL");
    return g_steal_pointer(&address);
}

gboolean ps_jmx_check_address(const char *address, GError **error)
{
    g_autoptr(PsAddress) parsed = parse_address(address, error);
    return parsed != NULL;
}

static void record(const GMatchInfo *match, GHashTable *counts)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *kind = g_match_info_fetch(match, 2);
    g_autofree char *digits = g_match_info_fetch(match, 3);
    PsRequestCounts *region = g_hash_table_lookup(counts, name);
    if (region == NULL) {
        region = g_new0(PsRequestCounts, 1);
        g_hash_table_insert(counts, g_steal_pointer(&name), region);
    }
    guint64 *counter = g_str_equal(kind, "read") ? &region->reads : &region->writes;
    guint64 value = g_ascii_strtoull(digits, NULL, 10);
    *counter = MAX(*counter, value);
}

static gboolean has_region_metrics(const void *page, gsize size)
{
    static const char bean[] = "name=RegionServer,sub=Regions";
    return size > 0 && memmem(page, size, bean, strlen(bean)) != NULL;
}

gboolean ps_jmx_parse_request_counts(const char *page, gsize size, GHashTable *counts,
                                     GError **error)
{
    if (!has_region_metrics(page, size))
        return ps_fail(error, PS_ERROR_PROTOCOL,
                       "it has no metrics of regions; name a region server's web UI, by default "
                       "on port %d",
                       DEFAULT_PORT);
    g_autoptr(GRegex) counter = g_regex_new(COUNTER, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(counter, page, (gssize)size, 0, 0, &match, NULL);
    for (guint found = 0; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        if (++found > 2 * MAX_REGIONS)
            return ps_fail(error, PS_ERROR_PROTOCOL, "it lists over %d regions", MAX_REGIONS);
        record(match, counts);
    }
    return TRUE;
}

/* Takes the UI's address with or without "/jmx", and keeps the prefix that a proxy may need. */
static char *page_target(const PsAddress *address)
{
    g_autoptr(GString) target = g_string_new_len(address->target, strcspn(address->target, "?"));
    if (g_str_has_suffix(target->str, "/"))
        g_string_truncate(target, target->len - 1);
    if (g_str_has_suffix(target->str, "/jmx"))
        g_string_truncate(target, target->len - strlen("/jmx"));
    return g_strconcat(target->str, QUERY, NULL);
}

static gboolean fetch(const PsAddress *address, const PsWireOptions *options,
                      const PsDeadline *deadline, GByteArray *page, GError **error)
{
    g_autoptr(PsHttp) http = ps_http_new(address, options);
    g_autofree char *target = page_target(address);
    PsHttpRequest request = {target, .limit = PS_REPLY_MAX_BYTES};
    PsHttpResponse response = {0};
    if (!ps_http_exchange(http, &request, deadline, &response, page, error))
        return FALSE;
    /* A cluster with Kerberos often leaves its web UI open, so sign in only when asked to. */
    if (response.status == 401 && response.offers_kerberos && ps_wire_uses_kerberos(options)) {
        request.service = "HTTP";
        g_byte_array_set_size(page, 0);
        if (!ps_http_exchange(http, &request, deadline, &response, page, error))
            return FALSE;
    }
    if (response.status == 401 || response.status == 403)
        return ps_fail(error, PS_ERROR_ACCESS_DENIED,
                       "HTTP %ld; it needs --kerberos, as a user who may see the web UI's /jmx",
                       response.status);
    return response.status == 200 ||
           ps_fail(error, PS_ERROR_REFUSED,
                   "HTTP %ld; name a region server's web UI, by default on port %d",
                   response.status, DEFAULT_PORT);
}

static gboolean is_between_metrics(const GByteArray *page)
{
    static const char list[] = "\"beans\"";
    return !has_region_metrics(page->data, page->len) && page->len > 0 &&
           memmem(page->data, page->len, list, strlen(list)) != NULL;
}

gboolean ps_jmx_read_request_counts(const char *address, const PsWireOptions *options,
                                    GCancellable *cancellable, GHashTable *counts, GError **error)
{
    g_autoptr(PsAddress) server = parse_address(address, error);
    if (server == NULL)
        return FALSE;
    PsDeadline deadline = ps_deadline_after(options->timeout, cancellable);
    g_autoptr(GByteArray) page = g_byte_array_new();
    g_autoptr(GError) cause = NULL;
    PsDeadline gap = ps_deadline_within(&deadline, MIN(LONGEST_GAP, options->timeout / 2));
    for (;; g_byte_array_set_size(page, 0), g_usleep(PAUSE_IN_GAP)) {
        gint64 began = g_get_monotonic_time();
        fetch(server, options, &deadline, page, &cause);
        ps_log_call(server->origin, "GET /jmx", began, cause);
        if (cause != NULL || !is_between_metrics(page) || ps_deadline_milliseconds_left(&gap) == 0)
            break;
    }
    return ((cause == NULL || ps_fail_with(error, &cause)) &&
            ps_jmx_parse_request_counts((const char *)page->data, page->len, counts, error)) ||
           ps_fail_within(error, "the JMX page of %s: ", server->origin);
}

gboolean ps_jmx_read_all(const PsCluster *cluster, const PsJmxSource *source, GHashTable *counts,
                         GError **error)
{
    for (const char *const *address = source->addresses; *address != NULL; address++) {
        ps_cluster_report(cluster, "reading the request counts of %s", *address);
        if (!ps_jmx_read_request_counts(*address, source->options, cluster->cancellable, counts,
                                        error))
            return FALSE;
    }
    return TRUE;
}
