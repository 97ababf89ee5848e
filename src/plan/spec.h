/* What the user asked for, however it was said: in a spec, in opentsdb.conf or with flags. */
#pragma once

#include "base/finding.h"
#include "plan/split-rule.h"
#include "model/schema.h"

#define PS_MAX_TABLES 10000

/* What a table is to OpenTSDB. */
typedef enum {
    PS_ROLE_DATA,
    PS_ROLE_UID,
    PS_ROLE_TREE,
    PS_ROLE_META,
    PS_ROLE_ROLLUP, /* or pre-aggregates */
    PS_ROLE_NONE,
    PS_ROLE_UNDECLARED, /* until ps_spec_complete */
} PsRole;

#define PS_STANDARD_TABLES PS_ROLE_ROLLUP

/* As a spec names them. Ends with NULL. */
extern const char *const ps_role_names[];

typedef struct {
    char *origin; /* "file:line", or NULL for a table that is only implied */
    PsSchema *schema;
    PsRole role;
    PsSplit split;
} PsTableSpec;

typedef enum {
    PS_IMPLY_NOTHING,
    PS_IMPLY_DATA_TABLE,
    PS_IMPLY_ALL_TABLES,
} PsImplied;

typedef struct {
    gboolean declared;
    char *conf_path; /* NULL without an opentsdb.conf */
    PsLayout layout;
    char *table_names[PS_STANDARD_TABLES]; /* by role */
    GPtrArray *rollup_tables;              /* names */
    char *special_characters;
    PsInventory *inventory; /* may be NULL */
    gboolean assign_uids;

    PsImplied implied;
    PsSplit split;        /* the regions, range and growth of implied tables */
    GTree *family_values; /* of implied tables; a TTL is for the data table alone */
} PsOpenTsdb;

typedef struct {
    char *server; /* may be NULL */
    PsOpenTsdb opentsdb;
    GPtrArray *tables;   /* PsTableSpec */
    GPtrArray *findings; /* about the input files */
} PsSpec;

PsSpec *ps_spec_new(void);
void ps_spec_free(PsSpec *spec);

/* The spec owns the table, which has one region and no family. */
PsTableSpec *ps_spec_add_table(PsSpec *spec, const char *name, const char *origin);

/* The first table with this role, or NULL. */
const PsTableSpec *ps_spec_find_role(const PsSpec *spec, PsRole role);

/* Puts the table's origin and name in front of an error, and gives FALSE. */
gboolean ps_table_spec_blame(const PsTableSpec *table, GError **error);

/* Whether rows begin with salt, metric and hour. */
static inline gboolean ps_role_holds_points(PsRole role)
{
    return role == PS_ROLE_DATA || role == PS_ROLE_ROLLUP;
}

static inline gboolean ps_role_is_keyed_by_metric(PsRole role)
{
    return ps_role_holds_points(role) || role == PS_ROLE_META;
}

/* The meta table has no salt. */
PsLayout ps_role_layout(PsRole role, const PsLayout *installation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsSpec, ps_spec_free)
