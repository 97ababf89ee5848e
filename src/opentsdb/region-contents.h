/* Which of OpenTSDB's buckets and metrics a region can hold. */
#pragma once

#include "opentsdb/row-key.h"

typedef struct {
    guint first_rank; /* of a bucket, in key order */
    guint64 first_uid;
    guint last_rank;
    guint64 last_uid;
} PsRegionContents;

/* The span of region number `region` under `splits`, for UIDs from 1 to `highest_uid`. FALSE when
 * no row can fall in it. */
gboolean ps_region_contents(const PsKeyLayout *layout, guint64 highest_uid, const GPtrArray *splits,
                            guint region, PsRegionContents *span);

/* Such as "bucket 3, UIDs 5 to 8". */
char *ps_region_describe_contents(const PsKeyLayout *layout, const GPtrArray *splits, guint region);

/* Whether no row can reach the region, now or after any likely growth. `known_uid` is the highest
 * UID in use or planned, or 0 if nobody knows. */
gboolean ps_region_is_unreachable(const PsKeyLayout *layout, guint64 known_uid,
                                  const GPtrArray *splits, guint region);

/* Explains those regions; NULL if there are none. */
char *ps_regions_explain_unreachable(const PsKeyLayout *layout, guint64 known_uid,
                                     const GPtrArray *splits);
