/* An origin's bytes as a file that never makes its reader wait. zlib cannot be stopped while it
 * waits on a pipe, so a pipe is copied to a file in memory, a little ahead of the reader. */
#pragma once

#include "data/read/origin.h"

#include <sys/types.h>

typedef struct {
    Origin *origin;
    int file;   /* at the first byte; the caller closes it */
    int pipe;   /* while there is more to copy; else -1 */
    off_t size; /* of the file so far */
} Spool;

bool spool_open(Spool *spool, Origin *origin, Error *error);
void spool_close(Spool *spool);

/* Copies well past `position`, and forgets what lies before it. */
bool spool_advance(Spool *spool, off_t position, const Job *job, Error *error);
