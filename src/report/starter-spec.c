#include "report/starter-spec.h"

#include "report/spec-writer.h"
#include "base/text.h"

#define EXAMPLE_REGIONS 30
#define EXAMPLE_LAST_UID 5000

static const char other_tables[] =
    "\n"
    "# Any other table, with its families and its split rule. An entry that has the name\n"
    "# of one of OpenTSDB's tables refines that table.\n"
    "# tables = (\n"
    "#   {\n"
    "#     name = \"events\";                 # or \"namespace:events\"\n"
    "#     families = ({ name = \"d\"; versions = 1; compression = \"GZ\"; ttl = \"90d\"; });\n"
    "#     split = { by = \"hex\"; regions = 16; };   # or decimal, uniform, keys, sample\n"
    "#     settings = { max_filesize = \"20G\"; major_compaction = \"off\"; };\n"
    "#   }\n"
    "# );\n";

static void append_layout(GString *out, const PsSpec *spec)
{
    const PsOpenTsdb *opentsdb = &spec->opentsdb;
    const PsLayout *layout = &opentsdb->layout;
    if (opentsdb->conf_path != NULL) {
        /* Absolute, because we cannot know where the spec will be saved. */
        g_autofree char *path = g_canonicalize_filename(opentsdb->conf_path, NULL);
        g_string_append(out, "  # It names the tables:");
        for (guint i = 0; i < spec->tables->len; i++)
            ps_text_append_printable(g_string_append(out, i > 0 ? ", " : " "),
                                     ((const PsTableSpec *)spec->tables->pdata[i])->schema->name);
        ps_spec_append_string(g_string_append(out, "\n  conf = "), path);
        g_string_append(out,
                        ";\n\n  # As that file has them. If it changes, the spec is refused.\n");
    } else {
        g_string_append(out, "  # Take table names, rollups and the key layout from OpenTSDB's own "
                             "file:\n  # conf = \"/etc/opentsdb/opentsdb.conf\";\n\n"
                             "  # The key layout. It must match OpenTSDB's settings.\n");
    }
    g_string_append_printf(
        out,
        "  metric_width = %u;\n  salt_width = %u;\n  salt_buckets = %u;\n  random_metrics = %s;\n",
        layout->metric_width, layout->salt_width, layout->salt_buckets,
        layout->random_metrics ? "true" : "false");
}

static void append_size(GString *out, const PsOpenTsdb *opentsdb)
{
    const PsLayout *layout = &opentsdb->layout;
    PsUidRange range = opentsdb->split.range;
    if (!range.given)
        range = (PsUidRange){FALSE, 1, MIN(EXAMPLE_LAST_UID, ps_layout_last_uid(layout))};
    guint regions = opentsdb->split.regions;
    if (regions == 0 && layout->salt_width > 0)
        regions = layout->salt_buckets;
    else if (regions == 0)
        regions = (guint)MIN(EXAMPLE_REGIONS - 1, range.last - range.first) + 1;
    g_string_append_printf(out, "\n  # Regions of the data table.\n  regions = %u;\n", regions);
    if (layout->random_metrics)
        return;
    g_string_append_printf(
        out,
        "\n  # The metric UIDs to expect. OpenTSDB counts from 1, so LAST is your number of "
        "metrics.\n%s  %srange = [%" G_GUINT64_FORMAT ", %" G_GUINT64_FORMAT "];\n",
        range.given ? "" : "  # This is an example: put your own here.\n",
        range.given || layout->salt_width == 0 ? "" : "# ", range.first, range.last);
    g_string_append(out,
                    "\n  # To balance real load, drop the range and give an inventory instead.\n"
                    "  # inventory = \"metrics.csv\";   # from `hbase-presplit inventory`\n"
                    "  # assign_uids = true;          # register its metrics, in the best order\n"
                    "  # growth = \"25%\";              # room for metrics still to come\n");
}

char *ps_starter_spec(const PsSpec *spec, const char *server)
{
    GString *out =
        g_string_new("# A spec for hbase-presplit: `plan` shows its regions, and `create` "
                     "makes the tables.\n# `man 5 hbase-presplit` has every setting.\n\n"
                     "# HBase's Thrift2 gateway; --server and HBASE_PRESPLIT_SERVER win.\n");
    g_string_append(out, server != NULL ? "server = " : "# server = ");
    ps_spec_append_string(out, server != NULL ? server : "thrift://localhost:9090");
    g_string_append(out, ";\n\n# OpenTSDB's tables. Delete this group if you have no OpenTSDB.\n"
                         "opentsdb = {\n  all_tables = true;\n\n");
    append_layout(out, spec);
    append_size(out, &spec->opentsdb);
    const char *codec = g_tree_lookup(spec->opentsdb.family_values, "COMPRESSION");
    g_string_append_printf(out,
                           "\n  # For every family. A TTL is for the data table alone.\n"
                           "  %scompression = \"%s\";\n  # ttl = \"365d\";\n};\n%s",
                           codec != NULL ? "" : "# ", codec != NULL ? codec : "GZ", other_tables);
    return g_string_free(out, FALSE);
}
