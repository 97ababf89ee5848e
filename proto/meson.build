message_sources = custom_target('hbase-messages',
  input: 'hbase.proto',
  output: ['hbase.pb-c.h', 'hbase.pb-c.c'],
  command: [find_program('protoc-c'), '--proto_path', meson.current_source_dir(),
            '--c_out', '@OUTDIR@', '@PLAINNAME@'],
)

# The generator also writes six functions a message. With a section each, the linker leaves them out.
hbase_messages = declare_dependency(
  link_with: static_library('messages', message_sources,
    c_args: ['-w', '-ffunction-sections', '-fdata-sections'], dependencies: protobuf_c),
  link_args: cc.get_supported_link_arguments('-Wl,--gc-sections'),
  sources: message_sources[0],
  include_directories: include_directories('.', is_system: true),
  dependencies: protobuf_c)
