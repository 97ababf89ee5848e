sources = files(
  'deadline.c',
  'error.c',
  'finding-codes.c',
  'finding.c',
  'key.c',
  'text.c',
  'units.c',
)
uses = [glib, gio]

base = declare_dependency(
  link_with: static_library('base', sources, dependencies: uses, include_directories: source_root),
  dependencies: uses, include_directories: source_root)
