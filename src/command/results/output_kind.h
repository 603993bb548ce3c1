/* What save and export share: each is a list of the kinds of file that it writes. */
#pragma once

#include "command/command.h"

typedef struct {
    const char *name, *summary;
    bool needs_table;

    /* Fills a file, which replaces the old one only if this succeeds; or `create` does it all. */
    bool (*write)(Call *call, const char *path, FILE *stream);
    bool (*create)(Call *call, const char *path);
} OutputKind;

/* These take a list that ends with a NULL name. The first serves as a command's `keyword`. */
const char *output_kind_at(const OutputKind *kinds, size_t index, const char **summary);
bool output_kind_run(Call *call, const OutputKind *kinds);
