/* A file written beside its destination and renamed into place, so the old one survives any
 * failure. A device, a pipe or the file behind standard output is written directly. "-" is
 * standard output, and a name that ends in .gz is compressed. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path, *temporary;
    int descriptor; /* open while there is a `path`, unless it is -1; it outlasts the stream */
    bool direct;
} OutFile;

/* The path as a report names it. */
const char *outfile_name(const char *path);

/* A final .gz is passed over. */
bool outfile_has_extension(const char *path, const char *extension);

/* Whether what is written there would come out on standard output, under whatever name. */
bool outfile_is_stdout(const char *path);

bool outfile_open(OutFile *file, const char *path, Error *error);

/* Checks every write so far, and puts the file in place. Closes it either way. */
bool outfile_commit(OutFile *file, Error *error);

/* Closes the file and leaves the destination as it was. Harmless after a commit, or on {0}. */
void outfile_discard(OutFile *file);
