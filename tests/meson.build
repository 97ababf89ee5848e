subdir('unit')
subdir('wire')
subdir('rpc')
subdir('fuzz')
