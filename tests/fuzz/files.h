/* Files that live in a fuzz input, so that no input can name a file of this machine.
 *
 * An input is one file, and after each SEPARATOR a line with a name and that file's contents. The
 * linker sends ps_input_open here. */
#pragma once

#include "input/file.h"

/* Replaces all files. The first is called `first_name`. `data` must outlive their use. */
void files_load(const char *first_name, const guint8 *data, gsize size);
