/* Reading znodes from one ZooKeeper server. Apache's C client logs to standard error, keeps no
 * deadline of ours, and loses reads when one member of the quorum is dead. */
#pragma once

#include "cluster/rpc/message.h"
#include "net/link.h"

typedef enum {
    PS_ZNODE_EXISTS = 3,
    PS_ZNODE_DATA = 4,
    PS_ZNODE_CHILDREN = 8,
} PsZnodeQuestion;

typedef struct {
    PsZnodeQuestion question;
    const char *path;

    gboolean exists;
    gboolean is_forbidden;    /* its ACL keeps us from reading it */
    ProtobufCBinaryData data; /* for PS_ZNODE_DATA */
    char **children;          /* for PS_ZNODE_CHILDREN; ends with NULL; never NULL itself */
} PsZnode;

/* Opens a session on the new `link`, answers all questions in one round trip, and ends the session.
 * `arena` owns the answers. After a failure, what the server sent instead is in the link's inbox.
 */
gboolean ps_zookeeper_read(PsLink *link, PsZnode *znodes, guint count, PsArena *arena,
                           const PsDeadline *deadline, GError **error);

/* The message that HBase stored in a znode, owned by `arena`. */
gpointer ps_znode_decode(const PsZnode *znode, const ProtobufCMessageDescriptor *type,
                         PsArena *arena, GError **error);

/* The path of `name` below `parent`, owned by `arena`. */
const char *ps_znode_path(PsArena *arena, const char *parent, const char *name);
