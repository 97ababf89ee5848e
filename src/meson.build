# One library, until each folder has its layer.
source_root = include_directories('.')
libraries = [glib, gio, thrift, libconfig, json_glib, zlib, libcurl, gssapi, generated]

cli = declare_dependency(
  link_with: static_library('presplit',
    'balance/forecast.c', 'balance/partition.c', 'balance/uid-assignment.c',
    'balance/weighted-keys.c', 'base/error.c', 'base/finding.c', 'base/key.c', 'base/text.c',
    'base/units.c', 'cli/arguments.c', 'cli/connect.c', 'cli/flags.c', 'cli/help.c', 'cli/inputs.c',
    'cli/program.c', 'cli/signals.c', 'cli/verb-audit.c', 'cli/verb-create.c', 'cli/verb-export.c',
    'cli/verb-init.c', 'cli/verb-inventory.c', 'cli/verb-plan.c', 'cli/verb-verify.c',
    'cli/verbs.c', 'cluster/cluster.c', 'cluster/java-error.c', 'cluster/jmx.c',
    'cluster/meta-row.c', 'cluster/meta.c', 'cluster/thrift/call.c', 'cluster/thrift/channel.c',
    'cluster/thrift/create.c', 'cluster/thrift/descriptor.c', 'cluster/thrift/detect.c',
    'cluster/thrift/frames.c', 'cluster/thrift/gateway.c', 'cluster/thrift/http-link.c',
    'cluster/thrift/protocol.c', 'cluster/thrift/reply.c', 'cluster/thrift/rows.c',
    'cluster/thrift/sasl.c', 'cluster/thrift/structs.c', 'cluster/thrift/tables.c',
    'cluster/thrift/transport.c', 'input/csv-header.c', 'input/csv.c', 'input/file.c',
    'input/inventory-file.c', 'input/key-file.c', 'input/load-column.c', 'input/opentsdb-conf.c',
    'input/point-counts.c', 'input/properties.c', 'input/rollups.c', 'input/spec-lexer.c',
    'input/spec-node.c', 'input/spec-opentsdb.c', 'input/spec-reader.c', 'input/spec-schema.c',
    'input/spec-split.c', 'input/tsdb-line.c', 'model/schema-rules.c', 'model/schema.c',
    'model/setting.c', 'net/address.c', 'net/check-options.c', 'net/dial.c', 'net/http-head.c',
    'net/link.c', 'net/waiting.c', 'opentsdb/inventory.c', 'opentsdb/region-contents.c',
    'opentsdb/row-key.c', 'opentsdb/series-counts.c', 'ops/audit.c', 'ops/create.c', 'ops/export.c',
    'ops/inspect.c', 'ops/new-table.c', 'ops/pin-writer.c', 'ops/pins.c', 'ops/survey.c',
    'ops/uid-table.c', 'plan/audit.c', 'plan/compare.c', 'plan/implied-tables.c', 'plan/plan.c',
    'plan/region-splitter.c', 'plan/result.c', 'plan/review-keys.c', 'plan/review.c', 'plan/spec.c',
    'plan/split-rule.c', 'report/json-writer.c', 'report/json.c', 'report/printer.c',
    'report/progress.c', 'report/region-list.c', 'report/shell.c', 'report/spec-writer.c',
    'report/starter-spec.c', 'report/text.c',
    libcurl.found() ? 'net/http.c' : 'net/http-absent.c',
    gssapi.found() ? 'net/kerberos.c' : 'net/kerberos-absent.c',
    include_directories: source_root, dependencies: libraries),
  include_directories: source_root, dependencies: libraries)
core = cli
config = cli
hbase = cli
