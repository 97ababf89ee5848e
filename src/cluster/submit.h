/* Having HBase carry out changes.
 *
 * A request is the changes that one call to HBase makes. It is one of these:
 *
 * - A namespace or a table to create, or a family to add. PS_ERROR_ALREADY_EXISTS means that
 * someone else was first.
 * - The sets and unsets of one family, of one table's own values, or of one namespace. The route
 *   reads the descriptor again before every send, and edits it as cluster/alter.h says. It answers
 *   once HBase has reopened the regions.
 * - A split, a merge or a move, with its `regions`. A success does not prove the outcome: read the
 *   regions afterwards. PS_ERROR_NOT_READY means that HBase will not do it just now. */
#pragma once

#include "cluster/cluster.h"

/* Writes nothing. Fails if the cluster's route is not able to carry out the request safely. */
gboolean ps_cluster_check(const PsCluster *cluster, PsChange *const *request, guint count,
                          GError **error);

/* Sends a quick request once, and waits for HBase's answer for the time of any call. */
gboolean ps_cluster_carry_out(const PsCluster *cluster, PsChange *const *request, guint count,
                              GError **error);

/* A request whose answer may take long. It waits on a connection of its own, so that the caller can
 * watch the table meanwhile, and send others. */
typedef struct PsSubmission PsSubmission;

/* Sends the request once. The submission has no deadline: the caller decides when to give up. */
PsSubmission *ps_cluster_submit(const PsCluster *cluster, PsChange *const *request, guint count);

/* Whether the answer has come. It never blocks. */
gboolean ps_submission_poll(const PsSubmission *submission);

/* Returns why the request failed, which the submission owns; NULL while it is unanswered, and after
 * a success. */
const GError *ps_submission_failure(const PsSubmission *submission);

/* Stops waiting for the answer. HBase goes on regardless. */
void ps_submission_free(PsSubmission *submission);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsSubmission, ps_submission_free)
