/* Something that a reader of the report should know, under a code that never changes. */
#pragma once

#include <glib.h>

typedef enum {
    PS_NOTE,
    PS_WARNING, /* fails a plan or a create under --strict */
    PS_DRIFT,   /* exit status 3 */
} PsSeverity;

typedef struct {
    PsSeverity severity;
    const char *code;
    char *message;
} PsFinding;

/* An empty array that owns its findings. */
GPtrArray *ps_findings_new(void);

/* `code` must be a literal. */
void ps_findings_add(GPtrArray *findings, PsSeverity severity, const char *code, const char *format,
                     ...) G_GNUC_PRINTF(4, 5);

guint ps_findings_count(const GPtrArray *findings, PsSeverity severity);

const char *ps_severity_name(PsSeverity severity);
