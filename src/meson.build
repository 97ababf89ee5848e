# One static library a folder. scripts/check-layers says which may include which.
source_root = include_directories('.')

subdir('base')
subdir('model')
subdir('opentsdb')
subdir('balance')
subdir('plan')
subdir('input')
subdir('net')
subdir('cluster')
subdir('ops')
subdir('report')
subdir('cli')
