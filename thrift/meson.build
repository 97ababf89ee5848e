generated_sources = custom_target('gateway',
  input: 'gateway.thrift',
  output: ['hb_gateway_types.h', 'hb_t_h_base_service.h',
           'hb_gateway_types.c', 'hb_t_h_base_service.c'],
  command: [find_program('generate.py'), find_program('thrift'), '@INPUT@', '@OUTDIR@'],
)

# The generator also writes a server. With a section a function, the linker leaves it out.
generated = declare_dependency(
  link_with: static_library('generated', generated_sources,
    c_args: ['-w', '-ffunction-sections', '-fdata-sections'], dependencies: thrift),
  link_args: cc.get_supported_link_arguments('-Wl,--gc-sections'),
  sources: [generated_sources[0], generated_sources[1]],
  include_directories: include_directories('.', is_system: true),
  dependencies: thrift)
