scripted_hbase = declare_dependency(
  link_whole: static_library('script', 'null-kerberos.c', 'script.c', dependencies: hbase),
  include_directories: '.', dependencies: hbase)
