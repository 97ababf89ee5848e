/* A table's schema and regions, planned or live. */
#pragma once

#include "base/key.h"

/* Text to text, owned, in key order so that output is the same on every run. */
GTree *ps_values_new(void);
void ps_values_set(GTree *values, const char *key, const char *value);
void ps_values_set_all(GTree *values, GTree *from);

typedef struct {
    char *name;           /* any bytes but NUL */
    GTree *values;        /* HBase's key to its stored text: named settings and attributes */
    GTree *configuration; /* the family's overrides of hbase-site.xml */
} PsFamily;

/* A planned schema holds only what the spec declares; a live one all that HBase reports. */
typedef struct {
    char *name;          /* "table" in the default namespace, else "namespace:table" */
    GPtrArray *families; /* PsFamily */
    GTree *values;
} PsSchema;

typedef struct {
    GBytes *start;      /* empty for the first region */
    GBytes *end;        /* empty for the last */
    char *server;       /* "host:port"; NULL when it has none */
    char *encoded_name; /* as in HBase's web UI and JMX; may be NULL */
    gboolean open;      /* hbase:meta says that a server has it open */
} PsRegion;

typedef enum {
    PS_TABLE_ABSENT,
    PS_TABLE_CHANGING, /* being created, enabled or disabled */
    PS_TABLE_ENABLED,
    PS_TABLE_DISABLED,
} PsTableState;

typedef struct {
    PsTableState state;
    PsSchema *schema;   /* NULL when absent */
    GPtrArray *regions; /* PsRegion, in key order; NULL when absent or unreadable */
} PsLiveTable;

/* Drops a leading "default:". */
PsSchema *ps_schema_new(const char *name);
void ps_schema_free(PsSchema *schema);

/* The schema owns the family. */
PsFamily *ps_schema_add_family(PsSchema *schema, const char *name);
PsFamily *ps_schema_find_family(const PsSchema *schema, const char *name);

/* Points into `name`, past a leading "default:". */
const char *ps_table_name_canonical(const char *name);

/* NULL for the default namespace. */
char *ps_table_name_namespace(const char *name);

/* Points into `name`, past its namespace. */
const char *ps_table_name_qualifier(const char *name);

/* An empty array that owns its regions. */
GPtrArray *ps_regions_new(void);
void ps_region_free(PsRegion *region);

/* The start keys of all regions but the first. */
GPtrArray *ps_regions_splits(const GPtrArray *regions);

/* FALSE for NULL. */
gboolean ps_regions_all_open(const GPtrArray *regions);

void ps_live_table_free(PsLiveTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsSchema, ps_schema_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsRegion, ps_region_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsLiveTable, ps_live_table_free)
