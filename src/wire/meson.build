wire_dependencies = [core, gio, thrift, libcurl, gssapi]

wire = declare_dependency(
  link_with: static_library('wire',
    'address.c', 'channel.c', 'deadline.c', 'frames.c', 'http-head.c', 'http-link.c', 'link.c',
    'options.c', 'protocol.c', 'reply.c', 'sasl.c', 'socket.c', 'transport.c',
    libcurl.found() ? 'http.c' : 'http-absent.c',
    gssapi.found() ? 'kerberos.c' : 'kerberos-absent.c',
    dependencies: wire_dependencies),
  dependencies: wire_dependencies)
