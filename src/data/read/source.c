#include "data/read/source.h"

#include <stdlib.h>

void *source_new(const SourceType *type, size_t size, Source *inner)
{
    Source *source = mem_small(1, size);
    source->type = type;
    source->inner = inner;
    return source;
}

void source_close(Source *source)
{
    if (!source) {
        return;
    }
    if (source->type->release) {
        source->type->release(source);
    }
    source_close(source->inner);
    free(source->peeked.bytes);
    free(source);
}

static bool fill(Source *source, Buffer *bytes, Error *error)
{
    const size_t before = bytes->size;
    if (!buffer_make_room(bytes, INPUT_PIECE_SIZE, error) ||
        (!source->drained && !source->type->fill(source, bytes, error))) {
        return false;
    }
    bytes->bytes[bytes->size] = '\0';
    source->given += bytes->size - before;
    return true;
}

bool source_peek(Source *source, Error *error)
{
    return source->peeked.size > 0 || fill(source, &source->peeked, error);
}

bool source_read(Source *source, Buffer *bytes, Error *error)
{
    const size_t size = source->peeked.size;
    source->peeked.size = 0;
    return size > 0 ? buffer_add(bytes, source->peeked.bytes, size, error)
                    : fill(source, bytes, error);
}

bool source_ended(const Source *source)
{
    return source->drained && source->peeked.size == 0;
}

double source_progress(const Source *source, size_t unused)
{
    const double share = source->drained ? 1 : source->progress;
    const uint64_t used = source->given - MIN(unused + source->peeked.size, source->given);
    return share * (double)used / (double)MAX(source->given, 1);
}
