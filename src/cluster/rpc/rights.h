/* Asking the master whether the user may make a change. */
#pragma once

#include "cluster/rpc/client.h"

/* The call whose reply shows that the master can be asked. `arena` owns the request. */
PsRpcCall ps_rights_probe(PsArena *arena);

/* Whether the master's answers are the ones that count. Another authorizer, such as Apache Ranger,
 * keeps rules that the master's own list lacks. */
gboolean ps_rights_are_hbases_own(PsRpc *rpc, gboolean *own, GError **error);

/* PS_ERROR_ACCESS_DENIED, with the grant that is missing, if the user may not. */
gboolean ps_rights_check(PsRpc *rpc, const PsChange *change, GError **error);
