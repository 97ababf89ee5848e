#include "base/finding.h"

static void free_finding(gpointer data)
{
    PsFinding *finding = data;
    g_free(finding->message);
    g_free(finding);
}

GPtrArray *ps_findings_new(void)
{
    return g_ptr_array_new_with_free_func(free_finding);
}

void ps_findings_add(GPtrArray *findings, PsSeverity severity, const char *code, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    PsFinding *finding = g_new(PsFinding, 1);
    *finding = (PsFinding){severity, code, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_ptr_array_add(findings, finding);
}

guint ps_findings_count(const GPtrArray *findings, PsSeverity severity)
{
    guint count = 0;
    for (guint i = 0; i < findings->len; i++)
        count += ((const PsFinding *)findings->pdata[i])->severity == severity;
    return count;
}

const char *ps_severity_name(PsSeverity severity)
{
    static const char *const names[] = {"note", "warning", "drift"};
    return names[severity];
}
