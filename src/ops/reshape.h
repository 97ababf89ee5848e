/* Takes a live table to wanted boundaries and a wanted placement, by splits, merges and moves.
 *
 * It keeps no state: each step is chosen from what hbase:meta and the servers show at that moment,
 * and each is one call that HBase finishes by itself. So a run may end anywhere, and another may
 * work on the same table. The route must have PS_CAN_RESHAPE. */
#pragma once

#include "cluster/cluster.h"
#include "ops/reshape-goal.h"

/* Writes nothing. Fails, with the cause and the remedy, if the route, the cluster or the table
 * forbids one of the splits, merges and moves among `changes`. `live` has its schema and regions.
 */
gboolean ps_reshape_check(const PsCluster *cluster, const PsLiveTable *live,
                          const GPtrArray *changes, GError **error);

/* Returns once the goal is reached and every region is open. It adds to `tally`. A wait beyond
 * `max_wait` is PS_ERROR_TIMEOUT. */
gboolean ps_reshape(const PsCluster *cluster, const PsReshapeGoal *goal, PsReshapeTally *tally,
                    GError **error);
