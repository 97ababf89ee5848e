/* One table on its way into HBase.
 *
 * The gateway answers a create long after the table is ready, so a thread waits for that answer on
 * a connection of its own, while the session's connection watches the table. */
#pragma once

#include "ops/inspect.h"

typedef struct PsCreation PsCreation;

/* Sends the create. */
PsCreation *ps_creation_start(const PsSession *session, PsTableResult *table);

/* Looks at the table. Once it is there, reads it back, compares it and sets `done`. A refusal by
 * HBase sets `done` too, and fails. */
gboolean ps_creation_advance(PsCreation *creation, gboolean *done, GError **error);

GTimeSpan ps_creation_pause(const PsCreation *creation);

/* FALSE only where it is certain that this run did not make the table. */
gboolean ps_creation_may_have_written(const PsCreation *creation);

const char *ps_creation_table_name(const PsCreation *creation);

/* Stops waiting for the answer. HBase goes on regardless. */
void ps_creation_free(PsCreation *creation);
