/* Bytes that grow with the data. Start from {0}; release `bytes` with free(). */
#pragma once

#include "base/memory.h"

#include <string.h>

typedef struct {
    char *bytes;
    size_t size, capacity;
} Buffer;

static inline bool buffer_make_room(Buffer *buffer, size_t more, Error *error)
{
    return buffer->capacity - buffer->size > more ||
           mem_reserve(&buffer->bytes, &buffer->capacity, buffer->size + more + 1, 1, error);
}

/* Leaves a NUL after the bytes, not counted in the size. */
static inline bool buffer_add(Buffer *buffer, const char *bytes, size_t size, Error *error)
{
    if (!buffer_make_room(buffer, size, error)) {
        return false;
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
    return true;
}

/* Forgets the first `count` bytes. */
static inline void buffer_drop(Buffer *buffer, size_t count)
{
    buffer->size -= count;
    memmove(buffer->bytes, buffer->bytes + count, buffer->size);
}
