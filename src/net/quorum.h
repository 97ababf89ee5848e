/* The servers that can tell where a cluster's master is: ZooKeeper's, or HBase's own. */
#pragma once

#include "net/address.h"

#define PS_ZOOKEEPER_PORT 2181
#define PS_MASTER_PORT 16000

typedef struct {
    GPtrArray *members; /* PsAddress; at least one, and none twice */
    char *parent; /* HBase's znode, such as "/hbase"; NULL if the members are HBase's servers */
} PsQuorum;

/* Whether `url` has one of the two schemes below, in any letter case. */
gboolean ps_quorum_is_named_by(const char *url);

/* hbase+zk://HOST[:PORT][,...][/PARENT] or hbase+rpc://HOST[:PORT][,...]. An error never quotes
 * `url`, which may hold a password. */
PsQuorum *ps_quorum_parse(const char *url, GError **error);

/* From a list such as "a:2181, b". `parent` is as in PsQuorum. ZooKeeper's list may end in a path,
 * below which the parent then lies. */
PsQuorum *ps_quorum_new(const char *hosts, guint16 default_port, const char *parent,
                        GError **error);

void ps_quorum_free(PsQuorum *quorum);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsQuorum, ps_quorum_free)
