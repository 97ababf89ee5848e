/* What a look at a live table's rows and servers found. `audit` and `rebalance` both work from it.
 */
#pragma once

#include "balance/key-load.h"
#include "model/live-table.h"
#include "opentsdb/series-counts.h"
#include "plan/spec.h"

typedef enum {
    PS_KEYS_OPENTSDB,
    PS_KEYS_PLAIN,
    PS_KEYS_UNKNOWN, /* the table's rows decide */
} PsKeyKind;

/* As --keys spells them. Ends with NULL. */
extern const char *const ps_key_kind_names[];

/* A live table that a run is about. */
typedef struct {
    const PsTableSpec *source; /* has only a name, if the spec does not list the table */
    PsKeyKind keys;
} PsLiveTarget;

typedef struct {
    PsKeyKind keys; /* never unknown */
    PsKeyLayout layout;

    PsKeyLoad *load;    /* NULL if no row shows any */
    gboolean is_recent; /* it is the load of the latest hours, and not of a time long past */
    gboolean is_exempt; /* OpenTSDB's UID and tree tables need not be spread */

    GPtrArray *servers; /* PsServer: those that count, by name; see ops/counted-servers.h */
    GPtrArray *mangled; /* the boundaries that lower-case escapes have damaged, sorted */

    /* Only for OpenTSDB's keys. */
    PsSurvey survey;
    PsInventory *registered; /* the metrics in the UID table; may be empty */
    guint64 known_uid;       /* the highest in use or planned; 0 if nobody knows */
} PsMeasurement;

void ps_measurement_free(PsMeasurement *measurement);

/* Whether no OpenTSDB key can reach region number `region` under `splits`. FALSE for plain keys.
 * Such a region may still hold rows that another layout wrote: see ps_region_is_empty. */
gboolean ps_measurement_is_unreachable(const PsMeasurement *measurement, const GPtrArray *splits,
                                       guint region);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsMeasurement, ps_measurement_free)
