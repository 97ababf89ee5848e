/* --help and --version, on standard output. */
#pragma once

#include "cli/verbs.h"

/* `verb` may be NULL. */
void ps_print_help(const PsVerb *verb);
void ps_print_version(void);
