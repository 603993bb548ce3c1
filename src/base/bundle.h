/* The files of samples/, built into the program so that any copy of it has them. */
#pragma once

#include "base/error.h"

#include <stddef.h>

#define BUNDLE_PREFIX "sample:"

typedef struct {
    const char *name; /* "diabetes.csv" */
    const unsigned char *bytes;
    size_t size;
} BundledFile;

extern const BundledFile bundled_samples[]; /* ends with a NULL name */

typedef struct {
    const char *name, *about;
} SampleTable;

extern const SampleTable sample_tables[]; /* ends with a NULL name */

/* The sample that a path such as sample:diabetes names; `extension` (".csv") may be left out. */
const BundledFile *bundle_find(const char *path, const char *extension, Error *error);
