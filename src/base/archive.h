/* Portable bytes (little-endian, IEEE 754). The same calls write and read, so one function
 * describes each format. A failure sticks: later calls do nothing and read zeros. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

/* Write into {0}; read from archive_reader(). */
typedef struct {
    unsigned char *bytes;
    size_t size, capacity, position;
    bool reading, damaged, out_of_memory;
    uint32_t version; /* of the file being read; 0 stands for the newest */
} Archive;

/* Whether it holds what that version of its format added. */
static inline bool archive_since(const Archive *archive, uint32_t version)
{
    return archive->version == 0 || archive->version >= version;
}

Archive archive_reader(const void *bytes, size_t size); /* borrows the bytes */
void archive_release(Archive *archive);                 /* of one that was written */
bool archive_ok(const Archive *archive, Error *error);

/* Marks the archive as damaged unless `sound`. Returns whether all is well so far. */
bool archive_require(Archive *archive, bool sound);

void archive_bool(Archive *archive, bool *value);
void archive_u32(Archive *archive, uint32_t *value);
void archive_size(Archive *archive, size_t *value);
void archive_double(Archive *archive, double *value);

/* `count` numbers of `size` bytes each (1, 2, 4 or 8), in place. */
void archive_numbers(Archive *archive, void *numbers, size_t count, size_t size);

/* The same, but reading first allocates *array_address from `arena`. NULL stays NULL, so a reader
 * that needs the array must require it. */
void archive_array(Archive *archive, Arena *arena, void *array_address, size_t count, size_t size);
#define ARCHIVE_ARRAY(archive, arena, array, count)                                                \
    archive_array(archive, arena, (void *)&(array), count, sizeof *(array))

/* Reading allocates `count` zeroed structs for the caller to go through, and refuses a count that
 * the remaining bytes could not hold. Returns whether all is well so far. */
bool archive_structs(Archive *archive, Arena *arena, void *array_address, size_t count,
                     size_t size);

/* Reading allocates from `arena`. NULL stays NULL. */
void archive_string(Archive *archive, Arena *arena, char **string);
