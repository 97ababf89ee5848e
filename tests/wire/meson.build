scripted_hbase = declare_dependency(
  link_whole: static_library('script', 'null-kerberos.c', 'script.c', dependencies: cluster),
  include_directories: '.', dependencies: cluster)

foreach name : ['calls', 'protocol', 'regions', 'sasl']
  test('wire-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), 'message.c', dependencies: scripted_hbase),
    timeout: 120)
endforeach

foreach name : ['jmx', 'options', 'refusal']
  test('wire-' + name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: cluster))
endforeach

test('wire-threads', executable('test-threads', 'test-threads.c', dependencies: generated))
