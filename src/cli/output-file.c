#include "cli/output-file.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"

gboolean ps_run_write_output(const PsRun *run, const char *text, GError **error)
{
    const char *path = ps_run_text(run, PS_FLAG_OUTPUT);
    g_autofree char *target = realpath(path, NULL);
    struct stat status = {.st_mode = S_IFREG | DEFFILEMODE};
    if (g_str_equal(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return ps_fail(error, PS_ERROR_USAGE,
                       "--output: %.500s is not a regular file; `--format spec` prints the plan",
                       path);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(target != NULL ? target : path, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    (int)(status.st_mode & ACCESSPERMS), &cause) ||
           ps_fail(error, PS_ERROR_OUTPUT, "cannot write %.500s: %s", path, cause->message);
}
