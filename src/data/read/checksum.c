#include "data/read/checksum.h"

#include "base/random.h"

#include <endian.h>

enum { LANES = 4 };

typedef struct {
    Source source;
    uint64_t lanes[LANES];
} Checksum;

ALWAYS_INLINE void stir(uint64_t *lanes, const char *bytes)
{
#pragma GCC unroll 4
    for (size_t lane = 0; lane < LANES; lane++) {
        uint64_t word;
        memcpy(&word, bytes + lane * sizeof word, sizeof word);
        const uint64_t mixed = (lanes[lane] ^ le64toh(word)) * UINT64_C(0x9e3779b97f4a7c15);
        lanes[lane] = mixed << 29 | mixed >> 35;
    }
}

/* zlib's CRC would add a tenth to the time of a load. */
static void add_bytes(Checksum *checksum, const char *bytes, size_t size)
{
    uint64_t lanes[LANES];
    memcpy(lanes, checksum->lanes, sizeof lanes);
    for (; size >= sizeof lanes; size -= sizeof lanes, bytes += sizeof lanes) {
        stir(lanes, bytes);
    }
    if (size > 0) {
        char rest[sizeof lanes] = {0};
        memcpy(rest, bytes, size);
        stir(lanes, rest);
    }
    memcpy(checksum->lanes, lanes, sizeof lanes);
}

uint32_t checksum_value(const Source *source)
{
    const Checksum *checksum = (const Checksum *)source;
    uint64_t sum = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        sum = seed_derive(sum, checksum->lanes[lane]);
    }
    return (uint32_t)(sum % UINT32_MAX) + 1;
}

static bool pass_on(Source *source, Buffer *bytes, Error *error)
{
    const size_t before = bytes->size;
    if (!source_read(source->inner, bytes, error)) {
        return false;
    }
    add_bytes((Checksum *)source, bytes->bytes + before, bytes->size - before);
    source->drained = source_ended(source->inner);
    source->progress = source_progress(source->inner, 0);
    return true;
}

Source *checksum_open(Source *inner)
{
    static const SourceType type = {.fill = pass_on};
    return source_new(&type, sizeof(Checksum), inner);
}
