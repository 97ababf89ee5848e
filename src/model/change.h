/* One way in which a cluster differs from what is wanted of it. Findings, dry runs, JSON and the
 * work of a run all come from lists of these. */
#pragma once

#include "model/live-table.h"

typedef enum {
    PS_CHANGE_CREATE_NAMESPACE,
    PS_CHANGE_CREATE,
    PS_CHANGE_ADD_FAMILY,
    PS_CHANGE_SET,
    PS_CHANGE_UNSET,
    PS_CHANGE_SPLIT,
    PS_CHANGE_MERGE,
    PS_CHANGE_MOVE,
    PS_CHANGE_PIN,

    /* The cluster has these and the plan has not. They are reported, and never carried out. */
    PS_CHANGE_EXTRA_FAMILY,
    PS_CHANGE_EXTRA_VALUE,
    PS_CHANGE_EXTRA_BOUNDARY,
} PsChangeKind;

/* A lasting harm that a change can do, and that --allow must name. */
typedef enum {
    PS_HARM_NONE,
    PS_HARM_DATA_LOSS,
    PS_HARM_CLASSES,
    PS_HARM_RECUT,
    PS_HARM_MERGE,
} PsHarm;

/* As --allow spells them, from PS_HARM_DATA_LOSS on. Ends with NULL. */
extern const char *const ps_harm_names[];

/* NULL for PS_HARM_NONE, and for the number after the last harm. */
const char *ps_harm_name(PsHarm harm);

/* A field is NULL or 0 where the kind has no use for it. */
typedef struct {
    PsChangeKind kind;

    /* Where. */
    char *namespace; /* only for a change of the namespace itself */
    char *table;
    char *family;
    gboolean in_configuration; /* `key` is among the family's overrides of hbase-site.xml */
    char *key;
    GBytes
        *boundary; /* to make by a split, or to remove by a merge; the start of a region to move */

    /* What. Values are as HBase stores them. For a move, `from` and `to` are servers. */
    char *from; /* NULL if nothing is stored, so that HBase's default holds */
    char *to;
    const PsSchema *schema;  /* borrowed from the plan: the table to create, or with the family */
    const GPtrArray *splits; /* borrowed from the plan: the keys of the table to create */
    guint count;             /* of UIDs to pin */

    GTree *properties; /* of the namespace to create; may be NULL */

    /* What the change was judged by. It must still hold when the change is sent. */
    GTree *seen_values;        /* of the family, table or namespace whose value is set or unset */
    GTree *seen_configuration; /* of that family */
    GPtrArray *regions;        /* PsRegion: the one to split or move, or the neighbours to merge */

    gboolean data_loss; /* HBase discards cells after it */
    PsHarm needs;
    char *why; /* it needs that, in a few words */
    gboolean done;
} PsChange;

/* Returns an empty list that holds a reference to each of its changes. */
GPtrArray *ps_changes_new(void);

/* Appends a copy of `change`, with strings and references of its own, and returns it. The list owns
 * it. */
PsChange *ps_changes_add(GPtrArray *changes, const PsChange *change);

/* As JSON spells it. NULL for a kind that is never carried out. */
const char *ps_change_kind_name(PsChangeKind kind);

/* Whether it is of a kind that is carried out, and not only reported. */
gboolean ps_change_is_work(const PsChange *change);

/* Returns the first change of that kind, or NULL. */
PsChange *ps_changes_find(const GPtrArray *changes, PsChangeKind kind);

/* A change that is being carried out may outlive its list, since comparing again replaces that. */
PsChange *ps_change_ref(PsChange *change);
void ps_change_unref(PsChange *change);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PsChange, ps_change_unref)
