/* The one result of a run. Text, JSON and the exit status all come from it. */
#pragma once

#include "balance/forecast.h"
#include "plan/spec.h"

typedef enum {
    PS_STATE_PLANNED, /* not compared with a cluster */
    PS_STATE_MISSING,
    PS_STATE_CREATED,
    PS_STATE_UNCHANGED,
    PS_STATE_DRIFT,
} PsState;

typedef struct {
    const char *name; /* borrowed from the live regions */
    guint regions;
    double share; /* of the load, in an audit */
    guint64 reads;
    guint64 writes;
} PsServerLoad;

typedef struct {
    guint64 reads;
    guint64 writes;
    gboolean known;
} PsRegionRequests;

typedef struct {
    PsInventory *load;          /* what the forecast is made from; may be NULL */
    const char *load_source;    /* "live", "inventory", "uid-range" or "uid-table" */
    PsRegionRequests *requests; /* one a region; NULL without JMX */
    GPtrArray *better_cuts;
} PsAudit;

typedef struct {
    const PsSchema *schema; /* borrowed from the spec, or from `live` */
    PsRole role;
    PsLayout layout;
    PsSplit split;     /* resolved; its keys are borrowed */
    GPtrArray *splits; /* planned; the live ones in an export or an audit */
    PsKeyStyle style;
    PsForecast *forecast; /* may be NULL */
    GPtrArray *findings;  /* about the plan */

    PsState state;
    PsLiveTable *live;      /* NULL until it is inspected */
    GPtrArray *differences; /* findings of the latest comparison */
    GPtrArray *missing;     /* planned boundaries; both NULL unless regions were compared */
    GPtrArray *extra;
    PsAudit *audit; /* may be NULL */
} PsTableResult;

typedef struct {
    PsTableResult *table; /* the UID table; NULL when this run pins nothing */
    const PsInventory *inventory;
    guint planned;
    guint present; /* at the latest look */
    guint written;
    gboolean inspected;
    gboolean complete; /* all are registered, and the counter is past them */
} PsPins;

typedef struct {
    const char *command;
    gboolean has_plan; /* else its tables are live ones */
    gboolean dry_run;
    gboolean changed;
    char *server;          /* may be NULL */
    PsSpec *spec;          /* may be NULL */
    GPtrArray *tables;     /* PsTableResult */
    GPtrArray *namespaces; /* the names of those that were missing */
    guint namespaces_created;
    PsPins pins;
    PsInventory *inventory; /* made by `inventory` */
    char *document;         /* a spec made by `export` or `init` */
    GPtrArray *findings;    /* about no one table */
    GError *error;
} PsResult;

PsResult *ps_result_new(const char *command);
void ps_result_free(PsResult *result);

/* The result owns the table, which borrows `schema`. */
PsTableResult *ps_result_add_table(PsResult *result, const PsSchema *schema);

/* Takes the spec, and its findings. */
void ps_result_take_spec(PsResult *result, PsSpec *spec);

guint ps_result_count_findings(const PsResult *result, PsSeverity severity);
guint ps_result_count_tables(const PsResult *result, PsState state);
int ps_result_exit_status(const PsResult *result);

/* PsServerLoad, by name. Empty unless the table is live and enabled. */
GArray *ps_table_result_servers(const PsTableResult *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsResult, ps_result_free)
