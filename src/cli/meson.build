cli = declare_dependency(
  link_with: static_library('cli',
    'arguments.c', 'connect.c', 'flags.c', 'help.c', 'load.c', 'run.c', 'signals.c', 'verb-audit.c',
    'verb-create.c', 'verb-export.c', 'verb-init.c', 'verb-inventory.c', 'verb-plan.c',
    'verb-verify.c', 'verbs.c',
    dependencies: [config, ops, report]),
  dependencies: [config, ops, report])
