subdir('unit')
subdir('wire')
subdir('fuzz')
