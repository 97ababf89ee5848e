report = declare_dependency(
  link_with: static_library('report',
    'json-writer.c', 'json.c', 'printer.c', 'progress.c', 'region-list.c', 'shell.c', 'text.c',
    dependencies: core),
  dependencies: core)
