examples = declare_dependency(
  link_with: static_library('examples', 'examples.c', dependencies: core),
  include_directories: '../wire', dependencies: [core, cc.find_library('m')])

foreach name : ['audit', 'balance', 'compare', 'even-cuts', 'forecast', 'key', 'partition',
                'region-splitter', 'setting', 'region-contents', 'text', 'units']
  test('core-' + name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: examples))
endforeach
