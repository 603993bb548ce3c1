/* The bits of numbers. */
#pragma once

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

__extension__ typedef unsigned __int128 Wide;

/* At least 1. */
ALWAYS_INLINE unsigned bit_length(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number | 1);
}

ALWAYS_INLINE unsigned bit_count(uint64_t bits)
{
    return (unsigned)__builtin_popcountll(bits);
}

ALWAYS_INLINE uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* These sort as doubles do, but for two negative ones. */
ALWAYS_INLINE int64_t signed_bits_of(double value)
{
    return (int64_t)bits_of(value);
}

ALWAYS_INLINE double double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
