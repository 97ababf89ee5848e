/* The UIDs that a plan pins, against those in OpenTSDB's UID table. Both functions do nothing for a
 * plan without pins, and put what differs among the UID table's differences. */
#pragma once

#include "plan/result.h"
#include "cluster/cluster.h"

/* Comes after the UID table was inspected. */
gboolean ps_pins_verify(const PsSession *session, PsResult *result, gboolean missing_is_work,
                        GError **error);

/* Registers those that are missing, unless any is taken, and reads all back. */
gboolean ps_pins_apply(const PsSession *session, PsResult *result, GError **error);
