#include "plan/audit-result.h"

static void clear_move(gpointer move)
{
    g_bytes_unref(((PsAdvisedMove *)move)->start);
}

PsAudit *ps_audit_new(PsMeasurement *measurement)
{
    PsAudit *audit = g_new(PsAudit, 1);
    *audit = (PsAudit){
        .measurement = measurement,
        .advice.cuts = ps_keys_new(),
        .advice.merges = g_array_new(FALSE, FALSE, sizeof(PsAdvisedMerge)),
        .advice.moves = g_array_new(FALSE, FALSE, sizeof(PsAdvisedMove)),
    };
    g_array_set_clear_func(audit->advice.moves, clear_move);
    return audit;
}

void ps_audit_free(PsAudit *audit)
{
    if (audit == NULL)
        return;
    ps_measurement_free(audit->measurement);
    ps_inventory_free(audit->load);
    g_free(audit->shares);
    g_free(audit->requests);
    g_ptr_array_unref(audit->advice.cuts);
    g_array_unref(audit->advice.merges);
    g_array_unref(audit->advice.moves);
    g_free(audit);
}
