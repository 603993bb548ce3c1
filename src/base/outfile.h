/* A file written beside its destination and renamed into place, so the old one survives any
 * failure. A device, a pipe or the file behind standard output is written directly. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path, *temporary;
    bool direct;
} OutFile;

bool outfile_open(OutFile *file, const char *path, Error *error);

/* Checks every write so far, and puts the file in place. Closes it either way. */
bool outfile_commit(OutFile *file, Error *error);

/* Closes the file and leaves the destination as it was. Harmless after a commit, or on {0}. */
void outfile_discard(OutFile *file);
