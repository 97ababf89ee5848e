# One static library a layer. Each names the layers that it may use, and nothing else.
source_root = include_directories('.')

subdir('core')
subdir('config')
subdir('wire')
subdir('hbase')
subdir('ops')
subdir('report')
subdir('cli')
