core = declare_dependency(
  link_with: static_library('core',
    'error.c', 'key.c', 'setting.c', 'table.c', 'text.c', 'units.c',
    include_directories: source_root, dependencies: glib),
  include_directories: source_root, dependencies: glib)
