/* Private to this folder: bytes, columns and scans as the generated code wants them. */
#pragma once

#include "cluster/thrift/call.h"

/* NULL counts as empty in all four. */
GByteArray *ps_binary_from_text(const char *text);
GByteArray *ps_binary_from_bytes(GBytes *bytes);
char *ps_binary_to_text(const GByteArray *binary);
GBytes *ps_binary_to_bytes(const GByteArray *binary);

/* A NULL `qualifier` means the whole family. */
HbTColumn *ps_column_new(const char *family, const char *qualifier);

/* Of at most `limit` rows, which stay out of the block cache. Either edge may be NULL. */
HbTScan *ps_scan_new(GBytes *start, GBytes *stop, guint limit);
void ps_scan_add_column(HbTScan *scan, const char *family, const char *qualifier);

/* Returns HbTResult, each with a row and a cell. */
GPtrArray *ps_scan_run(PsGateway *gateway, const char *table, const HbTScan *scan, GError **error);
