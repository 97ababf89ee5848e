/* The authorities and the client certificate of a connection, as GIO takes them. */
#pragma once

#include <gio/gio.h>

#include "net/options.h"

typedef struct {
    GTlsDatabase *authorities;    /* NULL for GIO's default */
    GTlsCertificate *certificate; /* may be NULL */
} PsTlsFiles;

/* Fails with PS_ERROR_TLS, naming the flag at fault. The caller clears `files` in any case. */
gboolean ps_tls_files_load(PsTlsFiles *files, const PsWireOptions *options, GError **error);

void ps_tls_files_clear(PsTlsFiles *files);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PsTlsFiles, ps_tls_files_clear)
