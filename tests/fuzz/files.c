#include "files.h"

#include "fuzz.h"

PsInput *__wrap_ps_input_open(const char *path, GError **error);

static struct {
    const char *first_name;
    const guint8 *start;
    const guint8 *end;
} files;

void files_load(const char *first_name, const guint8 *data, gsize size)
{
    files.first_name = first_name;
    files.start = data;
    files.end = data + size;
}

static PsInput *open_at(const char *path, const guint8 *start)
{
    const guint8 *next = memmem(start, files.end - start, SEPARATOR, strlen(SEPARATOR));
    return ps_input_from_memory(path, start, (next != NULL ? next : files.end) - start);
}

PsInput *__wrap_ps_input_open(const char *path, GError **error)
{
    if (g_str_equal(path, files.first_name))
        return open_at(path, files.start);
    g_autofree char *heading = g_strconcat(SEPARATOR, path, "\n", NULL);
    const guint8 *found = memmem(files.start, files.end - files.start, heading, strlen(heading));
    if (found == NULL)
        return ps_fail_null(error, PS_ERROR_INPUT, "cannot read %s", path);
    return open_at(path, found + strlen(heading));
}
