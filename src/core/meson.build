core = declare_dependency(
  link_with: static_library('core',
    'assign.c', 'audit.c', 'compare.c', 'error.c', 'finding.c', 'forecast.c', 'installation.c',
    'inventory.c', 'key.c', 'layout.c', 'load-line.c', 'partition.c', 'plan.c',
    'region-splitter.c', 'result.c', 'review-keys.c', 'review.c', 'rules.c', 'setting.c', 'span.c',
    'spec.c', 'split.c', 'survey.c', 'table.c', 'text.c', 'units.c',
    include_directories: source_root, dependencies: glib),
  include_directories: source_root, dependencies: glib)
