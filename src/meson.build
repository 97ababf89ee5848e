# One library, until each folder has its layer.
source_root = include_directories('.')
libraries = [glib, gio, thrift, libconfig, json_glib, zlib, libcurl, gssapi, generated]

cli = declare_dependency(
  link_with: static_library('presplit',
    'cli/arguments.c', 'cli/connect.c', 'cli/flags.c', 'cli/help.c', 'cli/load.c', 'cli/run.c',
    'cli/signals.c', 'cli/verb-audit.c', 'cli/verb-create.c', 'cli/verb-export.c',
    'cli/verb-init.c', 'cli/verb-inventory.c', 'cli/verb-plan.c', 'cli/verb-verify.c',
    'cli/verbs.c', 'config/csv-header.c', 'config/csv.c', 'config/input.c',
    'config/inventory-file.c', 'config/key-file.c', 'config/lexer.c', 'config/loads.c',
    'config/node.c', 'config/opentsdb-conf.c', 'config/properties.c', 'config/read-opentsdb.c',
    'config/read-schema.c', 'config/read-split.c', 'config/rollups.c', 'config/sources.c',
    'config/starter.c', 'config/tally.c', 'config/tsdb-line.c', 'config/write-spec.c',
    'core/assign.c', 'core/audit.c', 'core/compare.c', 'core/error.c', 'core/finding.c',
    'core/forecast.c', 'core/installation.c', 'core/inventory.c', 'core/key.c', 'core/layout.c',
    'core/load-line.c', 'core/partition.c', 'core/plan.c', 'core/region-splitter.c',
    'core/result.c', 'core/review-keys.c', 'core/review.c', 'core/rules.c', 'core/setting.c',
    'core/span.c', 'core/spec.c', 'core/split.c', 'core/survey.c', 'core/table.c', 'core/text.c',
    'core/units.c', 'hbase/call.c', 'hbase/cells.c', 'hbase/create.c', 'hbase/descriptor.c',
    'hbase/detect.c', 'hbase/gateway.c', 'hbase/jmx.c', 'hbase/refusal.c', 'hbase/region-info.c',
    'hbase/regions.c', 'hbase/rows.c', 'hbase/tables.c', 'ops/audit.c', 'ops/create.c',
    'ops/creation.c', 'ops/export.c', 'ops/inspect.c', 'ops/pin-writer.c', 'ops/pins.c',
    'ops/session.c', 'ops/survey.c', 'ops/uid-table.c', 'report/json-writer.c', 'report/json.c',
    'report/printer.c', 'report/progress.c', 'report/region-list.c', 'report/shell.c',
    'report/text.c', 'wire/address.c', 'wire/channel.c', 'wire/deadline.c', 'wire/frames.c',
    'wire/http-head.c', 'wire/http-link.c', 'wire/link.c', 'wire/options.c', 'wire/protocol.c',
    'wire/reply.c', 'wire/sasl.c', 'wire/socket.c', 'wire/transport.c',
    libcurl.found() ? 'wire/http.c' : 'wire/http-absent.c',
    gssapi.found() ? 'wire/kerberos.c' : 'wire/kerberos-absent.c',
    include_directories: source_root, dependencies: libraries),
  include_directories: source_root, dependencies: libraries)
core = cli
config = cli
hbase = cli
