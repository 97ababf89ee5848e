config_dependencies = [core, libconfig, json_glib, zlib]

config = declare_dependency(
  link_with: static_library('config',
    'csv-header.c', 'csv.c', 'input.c', 'inventory-file.c', 'key-file.c', 'lexer.c', 'loads.c',
    'node.c', 'opentsdb-conf.c', 'properties.c', 'read-opentsdb.c', 'read-schema.c',
    'read-split.c', 'rollups.c', 'sources.c', 'starter.c', 'tally.c', 'tsdb-line.c',
    'write-spec.c',
    dependencies: config_dependencies),
  dependencies: config_dependencies)
