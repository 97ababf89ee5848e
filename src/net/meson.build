sources = files(
  'address.c',
  'check-options.c',
  'dial.c',
  'http-head.c',
  'link.c',
  'options.c',
  'quorum.c',
  'sasl.c',
  'socket.c',
  'tls-files.c',
  'tls.c',
  'waiting.c',
)
sources += files(libcurl.found() ? 'http.c' : 'http-absent.c')
sources += files(gssapi.found() ? 'kerberos.c' : 'kerberos-absent.c')
uses = [base, libcurl, gssapi]

net = declare_dependency(
  link_with: static_library('net', sources, dependencies: uses),
  dependencies: uses)
