/* What we need to know from the head of an HTTP response, which libcurl hands over by the line. */
#pragma once

#include <glib.h>

typedef struct {
    gboolean is_complete;     /* the empty line has come */
    gboolean gives_body_size; /* by a length or by chunks; else the body ends with the connection */
    char *negotiate;          /* what follows "WWW-Authenticate: Negotiate", or NULL */
} PsHttpHead;

/* A status line after a complete head starts a new one, as after "100 Continue". */
void ps_http_head_add_line(PsHttpHead *head, const char *data, gsize size);

void ps_http_head_clear(PsHttpHead *head);
