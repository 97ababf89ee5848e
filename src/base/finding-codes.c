#include "base/finding-codes.h"

enum {
    NOTE = 1 << PS_NOTE,
    WARNING = 1 << PS_WARNING,
    DRIFT = 1 << PS_DRIFT,
};

#define DESCRIBE(constant, name, severities) {name, severities},
static const struct {
    const char *name;
    guint severities;
} codes[] = {PS_FINDING_CODES(DESCRIBE)};

const char *ps_finding_code_name(PsFindingCode code)
{
    return codes[code].name;
}

gboolean ps_finding_code_allows(PsFindingCode code, PsSeverity severity)
{
    return (codes[code].severities & 1U << severity) != 0;
}
