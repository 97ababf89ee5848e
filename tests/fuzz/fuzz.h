/* What the fuzz targets share. Each is linked with libFuzzer, or else with replay.c. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/error.h"

/* Between the parts of an input. */
#define SEPARATOR "<=>"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A function either succeeds, or fails with a message in our domain. Clears `error`. */
static inline gboolean check_outcome(gboolean succeeded, GError **error)
{
    g_assert_true(succeeded == (*error == NULL));
    if (*error != NULL) {
        g_assert_true((*error)->domain == PS_ERROR);
        g_assert_true((*error)->message[0] != '\0');
    }
    g_clear_error(error);
    return succeeded;
}
