/* The UIDs that a plan pins, and how far a run has come with them. */
#pragma once

#include "opentsdb/inventory.h"

typedef struct {
    struct PsTableResult *table; /* the UID table; NULL when this run pins nothing */
    const PsInventory *inventory;
    GPtrArray *missing; /* the PsMetric not in place, once inspected; the result frees it */
    guint planned;
    guint64 reserved; /* UIDs that are kept for later metrics */
    guint present;    /* at the latest look */
    guint written;
    gboolean inspected;
    gboolean unreadable; /* the UID table is there, but disabled or partly closed */
    gboolean complete;   /* all are registered, and the counter is past them */
} PsPins;
