/* Runs a fuzz target on each file of a folder, without libFuzzer. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) folder = g_dir_open(argv[1], 0, &error);
    g_assert_no_error(error);

    guint count = 0;
    for (const char *name; (name = g_dir_read_name(folder)) != NULL; count++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        g_autofree char *contents = NULL;
        gsize size = 0;
        g_file_get_contents(path, &contents, &size, &error);
        g_assert_no_error(error);
        /* Without the NUL that GLib adds, so that ASan sees a read past the end. */
        g_autofree guint8 *input = memcpy(g_malloc(MAX(size, 1)), contents, size);
        g_printerr("%s\n", path);
        LLVMFuzzerTestOneInput(input, size);
    }
    g_assert_cmpuint(count, >, 0);
    return 0;
}
