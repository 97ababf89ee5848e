/* The files with one item a line: split keys, samples, inventories, put lines and the output of
 * `tsdb uid grep`. Each reader is given the whole input. */
#include "input/inventory-file.h"
#include "input/key-file.h"
#include "input/point-counts.h"
#include "fuzz.h"

#define MOST_KEYS 100
#define METRIC_WIDTH 3

static void fuzz_keys(const guint8 *data, gsize size, gboolean are_cuts)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PsInput) input = ps_input_from_memory("keys", data, size);
    g_autoptr(GPtrArray) keys = ps_key_file_read(input, are_cuts, MOST_KEYS, &error);
    if (!check_outcome(keys != NULL, &error))
        return;
    g_assert_true(keys->len > 0 && keys->len <= MOST_KEYS);
    for (guint i = 1; are_cuts && i < keys->len; i++)
        g_assert_cmpint(ps_key_compare(keys->pdata[i - 1], keys->pdata[i]), <, 0);
}

/* What `inventory` writes must be read back as the same metrics. */
static void check_round_trip(const PsInventory *inventory, guint width)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = ps_inventory_file_format(inventory, width);
    g_autoptr(PsInput) input = ps_input_from_memory("written.csv", text->str, text->len);
    g_autoptr(PsInventory) again = ps_inventory_file_read(input, width, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(again->metrics->len, ==, inventory->metrics->len);
    for (guint i = 0; i < inventory->metrics->len; i++) {
        const PsMetric *before = ps_inventory_at(inventory, i);
        const PsMetric *after = ps_inventory_at(again, i);
        g_assert_cmpstr(after->name, ==, before->name);
        g_assert_cmpuint(after->load, ==, before->load);
        g_assert_cmpuint(after->uid, ==, before->uid);
    }
}

static void fuzz_inventory(const guint8 *data, gsize size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PsInput) input = ps_input_from_memory("metrics.csv", data, size);
    g_autoptr(PsInventory) inventory = ps_inventory_file_read(input, METRIC_WIDTH, &error);
    if (check_outcome(inventory != NULL, &error))
        check_round_trip(inventory, METRIC_WIDTH);
}

static void fuzz_tally(const guint8 *data, gsize size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PsInput) input = ps_input_from_memory("points", data, size);
    g_autoptr(PsTally) tally = ps_tally_new(0);
    if (!check_outcome(ps_tally_read(tally, input, &error), &error))
        return;
    g_autoptr(PsInventory) inventory = ps_tally_finish(tally, &error);
    if (check_outcome(inventory != NULL, &error))
        check_round_trip(inventory, tally->metric_width != 0 ? tally->metric_width : METRIC_WIDTH);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_keys(data, size, TRUE);
    fuzz_keys(data, size, FALSE);
    fuzz_inventory(data, size);
    fuzz_tally(data, size);
    return 0;
}
