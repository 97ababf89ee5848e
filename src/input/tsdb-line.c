#include "input/tsdb-line.h"

#include <string.h>

#include "opentsdb/row-key.h"
#include "base/text.h"

#define UTF8_MARK "\xEF\xBB\xBF"
#define METRICS "metrics "

static inline gboolean is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static inline char *skip_blanks(char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static inline char *skip_word(char *at)
{
    while ((guint8)*at > ' ')
        at++;
    return at;
}

/* "TIME VALUE TAG=VALUE...", up to `end`. */
static gboolean is_rest_of_point(char *at, const char *end)
{
    if (!g_ascii_isdigit(*at))
        return FALSE;
    while (g_ascii_isdigit(*at) || *at == '.')
        at++;
    if (!is_blank(*at))
        return FALSE;
    at = skip_blanks(at);
    if (!g_ascii_isdigit(*at) && (*at == '\0' || strchr("+-.NnIi", *at) == NULL))
        return FALSE;
    at = skip_blanks(skip_word(at));
    do {
        while ((guint8)*at > ' ' && *at != '=')
            at++;
        if (*at != '=')
            return FALSE;
        at = skip_blanks(skip_word(at));
    } while (at < end);
    return TRUE;
}

static const char *parse_point(char *name, const char *end)
{
    char *name_end = skip_word(name);
    if (!is_rest_of_point(skip_blanks(name_end), end))
        return NULL;
    *name_end = '\0';
    return name;
}

/* "0, 0, -58]" */
static gboolean parse_uid(char *at, PsTsdbLine *line)
{
    do {
        char *start = at;
        gint64 byte = g_ascii_strtoll(start, &at, 10);
        if (at == start || byte < G_MININT8 || byte > G_MAXINT8 || ++line->uid_width > PS_MAX_WIDTH)
            return FALSE;
        line->uid = line->uid << 8 | (guint8)byte;
    } while (*at++ == ',');
    return at[-1] == ']' && *skip_blanks(at) == '\0' && line->uid != 0;
}

static PsLineKind classify_other(char *text)
{
    /* Collectors send these between their points, to see that the connection lives. */
    static const char *const commands[] = {"version", "stats", "exit", NULL};
    if (ps_text_find(g_strchomp(text), commands) >= 0)
        return PS_LINE_BLANK;
    /* A UID that ran into a log line must not be skipped with it. */
    const char *kind = strcasestr(text, METRICS);
    const char *bytes = kind != NULL ? strstr(kind, ": [") : NULL;
    return bytes != NULL && (g_ascii_isdigit(bytes[3]) || bytes[3] == '-') ? PS_LINE_BROKEN_UID
                                                                           : PS_LINE_STRAY;
}

static PsTsdbLine parse_grep_line(char *text)
{
    gboolean is_metric = g_str_has_prefix(text, METRICS);
    if (!is_metric && !g_str_has_prefix(text, "tagk ") && !g_str_has_prefix(text, "tagv "))
        return (PsTsdbLine){classify_other(text)};
    /* The counter's name is a NUL, which a terminal or a shell variable drops. */
    char *name = strchr(text, ' ') + 1;
    if (*name == '\0' || g_str_has_prefix(name, ": ["))
        return (PsTsdbLine){PS_LINE_OTHER_UID};
    char *name_end = g_strrstr(name, ": [");
    if (name_end == NULL)
        return (PsTsdbLine){is_metric ? PS_LINE_BROKEN_UID : PS_LINE_STRAY};
    if (!is_metric)
        return (PsTsdbLine){PS_LINE_OTHER_UID};

    PsTsdbLine line = {PS_LINE_METRIC_UID, name};
    *name_end = '\0';
    return parse_uid(name_end + strlen(": ["), &line) ? line : (PsTsdbLine){PS_LINE_BROKEN_UID};
}

PsTsdbLine ps_tsdb_line_parse(char *text, gsize length)
{
    const char *end = text + length;
    /* On any line, since files get joined. */
    if (*text == UTF8_MARK[0] && g_str_has_prefix(text, UTF8_MARK))
        text += strlen(UTF8_MARK);
    text = skip_blanks(text);
    if (text == end || *text == '#')
        return (PsTsdbLine){PS_LINE_BLANK};

    const char *metric = NULL;
    if (g_ascii_strncasecmp(text, "put", 3) == 0 && is_blank(text[3]))
        metric = parse_point(skip_blanks(text + 3), end);
    if (metric == NULL)
        metric = parse_point(text, end);
    return metric != NULL ? (PsTsdbLine){PS_LINE_POINT, metric} : parse_grep_line(text);
}
