ops = declare_dependency(
  link_with: static_library('ops',
    'audit.c', 'create.c', 'creation.c', 'export.c', 'inspect.c', 'pin-writer.c', 'pins.c',
    'session.c', 'survey.c', 'uid-table.c',
    dependencies: hbase),
  dependencies: hbase)
