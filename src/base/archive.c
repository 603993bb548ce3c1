#include "base/archive.h"

#include <stdlib.h>
#include <string.h>

Archive archive_reader(const void *bytes, size_t size)
{
    Archive archive = {.size = size, .reading = true};
    memcpy(&archive.bytes, &bytes, sizeof bytes); /* a reader never writes through it */
    return archive;
}

void archive_release(Archive *archive)
{
    if (!archive->reading) {
        free(archive->bytes);
    }
    *archive = (Archive){0};
}

bool archive_ok(const Archive *archive, Error *error)
{
    if (archive->out_of_memory) {
        return FAIL(error, "not enough memory to hold the result; use a smaller model");
    }
    return !archive->damaged || FAIL(error, "the stored data is damaged");
}

bool archive_require(Archive *archive, bool sound)
{
    archive->damaged = archive->damaged || !sound;
    return !archive->damaged && !archive->out_of_memory;
}

static void copy_little_endian(void *to, const void *from, size_t count, size_t size)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        memcpy(to, from, count * size);
        return;
    }
    for (size_t i = 0; i < count * size; i++) {
        ((unsigned char *)to)[i] = ((const unsigned char *)from)[i ^ (size - 1)];
    }
}

static bool could_hold(Archive *archive, size_t count, size_t size)
{
    return archive_require(archive, count <= (archive->size - archive->position) / size);
}

void archive_numbers(Archive *archive, void *numbers, size_t count, size_t size)
{
    if (count == 0) {
        return;
    }
    if (archive->reading) {
        if (could_hold(archive, count, size)) {
            copy_little_endian(numbers, archive->bytes + archive->position, count, size);
            archive->position += count * size;
        } else {
            memset(numbers, 0, count * size);
        }
        return;
    }
    Error error;
    const size_t end = archive->size + count * size;
    if (archive->out_of_memory ||
        !mem_reserve(&archive->bytes, &archive->capacity, MAX(end, 256), 1, &error)) {
        archive->out_of_memory = true;
        return;
    }
    copy_little_endian(archive->bytes + archive->size, numbers, count, size);
    archive->size = end;
}

void archive_bool(Archive *archive, bool *value)
{
    uint8_t byte = !archive->reading && *value;
    archive_numbers(archive, &byte, 1, 1);
    if (archive->reading) {
        *value = archive_require(archive, byte <= 1) && byte;
    }
}

void archive_u32(Archive *archive, uint32_t *value)
{
    archive_numbers(archive, value, 1, sizeof *value);
}

void archive_size(Archive *archive, size_t *value)
{
    uint64_t wide = archive->reading ? 0 : *value;
    archive_numbers(archive, &wide, 1, sizeof wide);
    if (archive->reading) {
        *value = (size_t)wide;
    }
}

void archive_double(Archive *archive, double *value)
{
    archive_numbers(archive, value, 1, sizeof *value);
}

/* Each item takes at least `least_bytes` of the archive, which bounds what a damaged count asks. */
static void *allocate_for_reading(Archive *archive, Arena *arena, size_t count, size_t size,
                                  size_t least_bytes)
{
    if (!could_hold(archive, count, least_bytes)) {
        return NULL;
    }
    void *array = arena_zeroed(arena, count, size);
    archive->out_of_memory = !array;
    return array;
}

void archive_array(Archive *archive, Arena *arena, void *array_address, size_t count, size_t size)
{
    void *array = NULL;
    if (!archive->reading) {
        memcpy(&array, array_address, sizeof array);
    }
    bool present = array != NULL;
    archive_bool(archive, &present);
    if (archive->reading) {
        array = present ? allocate_for_reading(archive, arena, count, size, size) : NULL;
        memcpy(array_address, &array, sizeof array);
    }
    if (array) {
        archive_numbers(archive, array, count, size);
    }
}

bool archive_structs(Archive *archive, Arena *arena, void *array_address, size_t count, size_t size)
{
    if (archive->reading) {
        /* A lone struct may have nothing to store. */
        void *array = count == 1 ? arena_zeroed(arena, 1, size)
                                 : allocate_for_reading(archive, arena, count, size, 1);
        archive->out_of_memory = archive->out_of_memory || (count == 1 && !array);
        memcpy(array_address, &array, sizeof array);
    }
    return archive_require(archive, true);
}

void archive_string(Archive *archive, Arena *arena, char **string)
{
    size_t size = !archive->reading && *string ? strlen(*string) + 1 : 0;
    archive_size(archive, &size);
    archive_array(archive, arena, string, size, 1);
    if (archive->reading && *string &&
        !archive_require(archive, size > 0 && (*string)[size - 1] == '\0')) {
        *string = NULL;
    }
}
