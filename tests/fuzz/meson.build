# With -Dfuzz=true these are libFuzzer programs (see scripts/fuzz); else they replay their corpus.
fuzz_targets = {
  'reply': scripted_hbase,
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
