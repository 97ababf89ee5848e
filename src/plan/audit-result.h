/* What an audit found out about one table, besides its findings. */
#pragma once

#include "plan/verdict.h"

typedef struct {
    guint64 reads;
    guint64 writes;
    gboolean known;
} PsRegionRequests;

/* Neighbouring boundaries to remove by one merge: these two, and all between them. */
typedef struct {
    GBytes *first; /* both borrowed from the live regions */
    GBytes *last;
} PsAdvisedMerge;

typedef struct {
    GBytes *start;      /* of a region, once the splits and merges are done */
    const char *server; /* borrowed from the measurement */
} PsAdvisedMove;

/* What HBase's shell can do for the table, in this order. */
typedef struct {
    GPtrArray *cuts; /* sorted */
    GArray *merges;  /* PsAdvisedMerge */
    GArray *moves;   /* PsAdvisedMove */
    guint regions;   /* that the table has afterwards */
    gboolean cures;  /* no fault is left afterwards */
} PsAdvice;

typedef struct {
    PsMeasurement *measurement;
    PsInventory *load;       /* what an empty table is meant to get; may be NULL */
    const char *load_source; /* "live", "inventory", "uid-range" or "uid-table"; NULL for none */
    double *shares;          /* of the load, one a region; NULL without a load */
    PsVerdict verdict;
    PsRegionRequests *requests; /* one a region; NULL if nothing counts them */
    PsAdvice advice;
} PsAudit;

/* Takes the measurement. */
PsAudit *ps_audit_new(PsMeasurement *measurement);

/* Takes NULL too. */
void ps_audit_free(PsAudit *audit);

static inline gboolean ps_advice_is_empty(const PsAdvice *advice)
{
    return advice->cuts->len + advice->merges->len + advice->moves->len == 0;
}
