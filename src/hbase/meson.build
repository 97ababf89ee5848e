hbase = declare_dependency(
  link_with: static_library('hbase',
    'call.c', 'cells.c', 'create.c', 'descriptor.c', 'detect.c', 'gateway.c', 'jmx.c',
    'refusal.c', 'region-info.c', 'regions.c', 'rows.c', 'tables.c',
    dependencies: [wire, generated]),
  dependencies: wire)
