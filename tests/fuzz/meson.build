files_in_input = declare_dependency(
  link_whole: static_library('fuzz-files', 'files.c', 'plans.c', dependencies: config),
  link_args: '-Wl,--wrap=ps_input_open', dependencies: config)

# With -Dfuzz=true these are libFuzzer programs (see scripts/fuzz); else they replay their corpus.
fuzz_targets = {
  'arguments': cli,
  'conf': files_in_input,
  'lists': config,
  'reply': scripted_hbase,
  'spec': files_in_input,
  'text': hbase,
}

foreach name, layers : fuzz_targets
  if get_option('fuzz')
    executable('fuzz-' + name, name + '.c', dependencies: layers, link_args: '-fsanitize=fuzzer')
  else
    test('fuzz-' + name,
      executable('fuzz-' + name, name + '.c', 'replay.c', dependencies: layers),
      args: meson.current_source_dir() / 'corpus' / name, env: {'G_DEBUG': 'fatal-warnings'})
  endif
endforeach
