/* A stream of bytes, a piece at a time. Sources stack: a file, what unpacks it, what decodes that.
 * Each kind is a struct that starts with a Source. */
#pragma once

#include "data/read/buffer.h"

#include <stdint.h>

enum { INPUT_PIECE_SIZE = 128 * 1024 };

typedef struct Source Source;

typedef struct {
    /* Appends a piece, and keeps `drained` and `progress` up to date. A source that only unpacks
     * gives INPUT_PIECE_SIZE bytes until its last piece, as the checksum depends on that. */
    bool (*fill)(Source *source, Buffer *bytes, Error *error);
    void (*release)(Source *source); /* what it holds, but not itself or `inner`; may be NULL */
} SourceType;

struct Source {
    const SourceType *type;
    Source *inner;   /* what it reads from, and owns; or NULL */
    bool drained;    /* `fill` has given its last piece */
    double progress; /* the share of the whole that `fill` has given; 0 if that is unknown */
    uint64_t given;  /* bytes */
    Buffer peeked;
};

/* A zeroed struct of that size. */
void *source_new(const SourceType *type, size_t size, Source *inner);
void source_close(Source *source); /* NULL is allowed */

/* Puts the first piece in `peeked`, where it stays for source_read(). */
bool source_peek(Source *source, Error *error);
bool source_read(Source *source, Buffer *bytes, Error *error);
bool source_ended(const Source *source);

/* Its progress, for a reader that has yet to use the last `unused` bytes. */
double source_progress(const Source *source, size_t unused);
