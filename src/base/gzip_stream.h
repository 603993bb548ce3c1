/* Files whose names end in .gz, as stdio streams. Such a stream has no descriptor of its own. */
#pragma once

#include <stdio.h>

/* The length of the path without a final .gz. */
size_t gzip_stem_length(const char *path);

/* As fdopen() with "r" or "w", but through gzip if the path ends in .gz. A file that turns out not
 * to be compressed is read as it is. The descriptor is closed on failure too. */
FILE *gzip_stream(int descriptor, const char *path, const char *mode);
