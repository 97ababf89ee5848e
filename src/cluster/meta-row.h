/* The info:regioninfo cell of hbase:meta: "PBUF", then the RegionInfo message of HBase.proto. Four
 * plain fields are not worth a protobuf library and its compiler. */
#pragma once

#include <glib.h>

typedef struct {
    const guint8 *data;
    gsize size;
} PsSlice;

typedef struct {
    PsSlice start; /* points into the cell */
    PsSlice end;
    gboolean is_split; /* a parent that its two daughters have replaced */
    gboolean is_replica;
} PsRegionInfo;

/* FALSE if the cell is damaged. */
gboolean ps_region_info_parse(PsSlice cell, PsRegionInfo *info);
