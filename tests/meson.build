subdir('wire')
subdir('fuzz')
