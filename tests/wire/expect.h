#pragma once

#include <string.h>

#include "base/error.h"

/* `error` has that code, and `words` in its message. Clears it. */
#define expect_error(error, code, words)                                                           \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_assert_error(error, PS_ERROR, (gint)(code));                                             \
        if (strstr((error)->message, (words)) == NULL)                                             \
            g_error("\"%s\" is not in \"%s\"", (words), (error)->message);                         \
        g_clear_error(&(error));                                                                   \
    }                                                                                              \
    G_STMT_END
