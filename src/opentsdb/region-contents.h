/* Which of OpenTSDB's buckets and metrics a region can hold. */
#pragma once

#include "opentsdb/row-key.h"

typedef struct {
    guint first_rank; /* of a bucket, in key order */
    guint64 first_uid;
    guint last_rank;
    guint64 last_uid;
} PsSpan;

/* The span of region number `region` under `splits`, for UIDs from 1 to `highest_uid`. FALSE when
 * no row can fall in it. */
gboolean ps_span_of_region(const PsLayout *layout, guint64 highest_uid, const GPtrArray *splits,
                           guint region, PsSpan *span);

/* Such as "bucket 3, UIDs 5 to 8". */
char *ps_span_describe_region(const PsLayout *layout, const GPtrArray *splits, guint region);

/* Explains the regions that no row can reach; NULL if there are none. `known_uid` is the highest
 * UID in use or planned, or 0 if nobody knows. */
char *ps_span_explain_unreachable(const PsLayout *layout, guint64 known_uid,
                                  const GPtrArray *splits);
