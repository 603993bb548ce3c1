/* A count of rows and a fixed-point sum in one 64-bit word, so that one addition serves both.
 * Such sums are exact: neither the order of the rows nor the number of threads can change them.
 * The count is in the low bits, and the sum, in two's complement, above it. */
#pragma once

#include "base/bits.h"

#include <math.h>
#include <stdint.h>

typedef uint64_t Tally;

/* At least this many bits go to the count, so that a sum fits a double's mantissa. */
enum { TALLY_LEAST_BITS = 12, TALLY_EXACT_BITS = 21 };

ALWAYS_INLINE unsigned tally_count_bits(uint64_t rows)
{
    return MAX(bit_length(rows), TALLY_LEAST_BITS);
}

/* The greatest power of two, within reason, that keeps `size` below 2^bits. */
ALWAYS_INLINE double scale_to_bits(double size, unsigned bits)
{
    const int64_t exponent = (int64_t)bits - ((signed_bits_of(size) >> 52) - 1022);
    return double_of((uint64_t)(MIN(MAX(exponent, -1022), 1022) + 1023) << 52);
}

/* The conversions go through a double's mantissa, since few vector units convert 64-bit integers.
 * They hold for sizes below 2^51. */
#define ROUNDER 0x1.8p52

ALWAYS_INLINE double rounded(double value)
{
    return value + ROUNDER - ROUNDER;
}

ALWAYS_INLINE uint64_t integer_of(double value)
{
    return bits_of(value + ROUNDER) - bits_of(ROUNDER);
}

ALWAYS_INLINE double real_of(uint64_t integer)
{
    return double_of(integer + bits_of(ROUNDER)) - ROUNDER;
}

/* `rows` repeats of a value, which is first rounded to a whole number; unless the counts are so
 * large, as those of weights are, that it would keep few bits. */
ALWAYS_INLINE Tally tally_of(double value, uint32_t rows, unsigned count_bits)
{
    return integer_of((count_bits > TALLY_EXACT_BITS ? value : rounded(value)) * real_of(rows))
               << count_bits |
           rows;
}

ALWAYS_INLINE uint64_t tally_count(Tally tally, unsigned count_bits)
{
    return tally & ((UINT64_C(1) << count_bits) - 1);
}

ALWAYS_INLINE double tally_rows(Tally tally, unsigned count_bits)
{
    return real_of(tally_count(tally, count_bits));
}

ALWAYS_INLINE double tally_sum(Tally tally, unsigned count_bits)
{
    const uint64_t sign = UINT64_C(1) << 63;
    return real_of(((tally ^ sign) >> count_bits) - (sign >> count_bits));
}
