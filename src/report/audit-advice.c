#include "report/audit-advice.h"

#include "base/text.h"
#include "report/shell-steps.h"

static gboolean has_advice(const PsTableResult *table)
{
    return table->audit != NULL && !ps_advice_is_empty(&table->audit->advice);
}

static PsKeyStyle style_of_advice(const PsTableResult *table)
{
    return table->audit->measurement->keys == PS_KEYS_OPENTSDB
               ? PS_KEY_BINARY
               : ps_keys_guess_style(table->audit->advice.cuts);
}

/* A merge rewrites the region that the empty ones join, so it comes when that region is small. */
static void write_steps(FILE *file, const PsTableResult *table)
{
    const PsAdvice *advice = &table->audit->advice;
    const char *name = table->schema->name;
    PsKeyStyle style = style_of_advice(table);
    ps_shell_write_split_steps(file, name, advice->cuts, style);
    for (guint i = 0; i < advice->merges->len; i++) {
        const PsAdvisedMerge *merge = &g_array_index(advice->merges, PsAdvisedMerge, i);
        ps_shell_write_merge_step(file, name, merge->first, merge->last, style);
    }
    for (guint i = 0; i < advice->moves->len; i++) {
        const PsAdvisedMove *move = &g_array_index(advice->moves, PsAdvisedMove, i);
        ps_shell_write_move_step(file, name, move->start, move->server, style);
    }
}

void ps_report_audit_script(FILE *file, const PsResult *result)
{
    gboolean has_prelude = FALSE;
    for (guint i = 0; i < result->tables->len; i++) {
        if (!has_advice(result->tables->pdata[i]))
            continue;
        ps_shell_write_prelude(file, &has_prelude);
        write_steps(file, result->tables->pdata[i]);
    }
}

static void print_count(const PsPrinter *printer, guint count, const char *noun,
                        const char **separator)
{
    if (count == 0)
        return;
    ps_print(printer, PS_TONE_PLAIN, "%s%u %s%s", *separator, count, noun, ps_plural(count));
    *separator = ", ";
}

static void print_cuts(const PsPrinter *printer, const PsTableResult *table)
{
    const GPtrArray *cuts = table->audit->advice.cuts;
    if (cuts->len > 0 && printer->verbosity < PS_VERBOSE) {
        g_autofree char *keys = ps_keys_summarize(cuts, style_of_advice(table));
        ps_print_line(printer, PS_TONE_PLAIN, PS_INDENT "better cuts: %s", keys);
        return;
    }
    for (guint i = 0; i < cuts->len; i++) {
        g_autofree char *key = ps_key_format(cuts->pdata[i], style_of_advice(table));
        ps_print_line(printer, PS_TONE_PLAIN, PS_INDENT "%s %s",
                      i == 0 ? "better cuts:" : "            ", key);
    }
}

void ps_print_audit_advice(const PsPrinter *printer, const PsTableResult *table)
{
    if (!has_advice(table))
        return;
    const PsAdvice *advice = &table->audit->advice;
    print_cuts(printer, table);
    const char *separator = PS_INDENT "advice: ";
    print_count(printer, advice->cuts->len, "split", &separator);
    print_count(printer, advice->merges->len, "merge", &separator);
    print_count(printer, advice->moves->len, "move", &separator);
    ps_print_line(printer, PS_TONE_PLAIN, ", for %u region%s%s", advice->regions,
                  ps_plural(advice->regions), advice->cures ? " without fault" : "");
    ps_print_line(printer, PS_TONE_PLAIN,
                  PS_INDENT "`--format shell` prints these steps for `hbase shell -n`; "
                            "`hbase-presplit rebalance` cures the table by itself");
}
