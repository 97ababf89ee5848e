#include "cluster/meta-row.h"

#include <string.h>

#define MAGIC "PBUF"

enum {
    VARINT = 0,
    FIXED_64 = 1,
    DELIMITED = 2,
    FIXED_32 = 5
};

#define TAG(field, type) ((field) << 3 | (type))
enum {
    START_KEY = TAG(3, DELIMITED),
    END_KEY = TAG(4, DELIMITED),
    SPLIT = TAG(6, VARINT),
    REPLICA_ID = TAG(7, VARINT),
};

static gboolean take_bytes(PsSlice *rest, guint64 size, PsSlice *bytes)
{
    if (size > rest->size)
        return FALSE;
    *bytes = (PsSlice){rest->data, size};
    *rest = (PsSlice){rest->data + size, rest->size - size};
    return TRUE;
}

static gboolean take_varint(PsSlice *rest, guint64 *number)
{
    *number = 0;
    PsSlice byte;
    for (guint shift = 0; shift < 64 && take_bytes(rest, 1, &byte); shift += 7) {
        *number |= (guint64)(byte.data[0] & 0x7F) << shift;
        if ((byte.data[0] & 0x80) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean take_value(PsSlice *rest, guint type, guint64 *number, PsSlice *bytes)
{
    switch (type) {
    case VARINT:
        return take_varint(rest, number);
    case DELIMITED:
        return take_varint(rest, number) && take_bytes(rest, *number, bytes);
    case FIXED_64:
        return take_bytes(rest, 8, bytes);
    case FIXED_32:
        return take_bytes(rest, 4, bytes);
    default:
        return FALSE;
    }
}

gboolean ps_region_info_parse(PsSlice cell, PsRegionInfo *info)
{
    *info = (PsRegionInfo){0};
    PsSlice bytes;
    if (!take_bytes(&cell, strlen(MAGIC), &bytes) || memcmp(bytes.data, MAGIC, bytes.size) != 0)
        return FALSE;
    while (cell.size > 0) {
        guint64 tag = 0;
        guint64 number = 0;
        if (!take_varint(&cell, &tag) || !take_value(&cell, tag & 7, &number, &bytes))
            return FALSE;
        if (tag == START_KEY)
            info->start = bytes;
        else if (tag == END_KEY)
            info->end = bytes;
        else if (tag == SPLIT)
            info->is_split = number != 0;
        else if (tag == REPLICA_ID)
            info->is_replica = number != 0;
    }
    return TRUE;
}
