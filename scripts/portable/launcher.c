/* Starts the bundled program with the bundled loader and libraries, wherever they were unpacked.
 * It is linked statically, so it needs nothing of the host but the kernel. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PROGRAM "hbase-presplit"

_Noreturn static void fail(const char *what, const char *why)
{
    (void)fprintf(stderr, PROGRAM ": %s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

/* The folder above this program's own. Without /proc, the path that it was started by tells. */
static char *find_bundle(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path)
        path = realpath((const char *)getauxval(AT_EXECFN), NULL); // NOLINT(*-no-int-to-ptr)
    if (!path)
        fail("cannot find its own folder", strerror(errno));
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(path, '/');
        if (slash)
            *slash = '\0';
    }
    return path;
}

static char *inside(const char *bundle, const char *name)
{
    char *path = NULL;
    if (asprintf(&path, "%s/%s", bundle, name) < 0)
        fail("cannot start", strerror(errno));
    return path;
}

int main(int argc, char **argv)
{
    char *bundle = find_bundle();
    if (strpbrk(bundle, ":;"))
        fail(bundle, "the loader cannot use a path with ':' or ';' in it; move the folder");

    /* The host's own plug-ins were built for other versions of these libraries. */
    setenv("GCONV_PATH", inside(bundle, "lib/gconv"), 1);
    setenv("GIO_MODULE_DIR", inside(bundle, "lib/gio"), 1);
    unsetenv("GIO_EXTRA_MODULES");

    char *const loader[] = {inside(bundle, "lib/ld.so"), "--library-path", inside(bundle, "lib"),
                            inside(bundle, "libexec/" PROGRAM)};
    size_t count = sizeof loader / sizeof *loader;
    char **command = (char **)calloc(count + (size_t)argc + 1, sizeof *command);
    if (!command)
        fail("cannot start", strerror(errno));
    for (size_t i = 0; i < count; i++)
        command[i] = loader[i];
    for (int i = 1; i < argc; i++)
        command[count++] = argv[i];
    execv(command[0], command);
    fail(command[0], strerror(errno));
}
