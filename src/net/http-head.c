#include "net/http-head.h"

#include <string.h>

/* The rest of `text` without the spaces in front, or NULL if it does not start with `word`. */
static const char *after(const char *text, const char *word)
{
    if (text == NULL || g_ascii_strncasecmp(text, word, strlen(word)) != 0)
        return NULL;
    text += strlen(word);
    return text + strspn(text, " \t");
}

void ps_http_head_add_line(PsHttpHead *head, const char *data, gsize size)
{
    g_autofree char *line = g_strchomp(g_strndup(data, size));
    if (head->is_complete && after(line, "HTTP/") != NULL)
        ps_http_head_clear(head);
    if (line[0] == '\0')
        head->is_complete = TRUE;
    if (after(line, "Content-Length:") != NULL || after(line, "Transfer-Encoding:") != NULL)
        head->gives_body_size = TRUE;
    const char *token = after(after(line, "WWW-Authenticate:"), "Negotiate");
    if (token != NULL) {
        g_free(head->negotiate);
        head->negotiate = g_strdup(token);
    }
}

void ps_http_head_clear(PsHttpHead *head)
{
    g_free(head->negotiate);
    *head = (PsHttpHead){0};
}
