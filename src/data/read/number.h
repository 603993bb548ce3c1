/* Cells as numbers, correctly rounded. `mark` is the decimal mark: '.' or ','. */
#pragma once

#include "base/compiler.h"

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* How a number was dressed. */
enum {
    NUMBER_GROUPED = 1 << 0, /* by the other mark, as in 1,234.5 */
    NUMBER_PERCENT = 1 << 1,
    NUMBER_CURRENCY = 1 << 2, /* the first of one bit for each currency */
    NUMBER_CURRENCIES = 0xfff * NUMBER_CURRENCY,
};

static inline char number_other_mark(char mark)
{
    return mark == ',' ? '.' : ',';
}

/* Reads 12, -1.5e3, 1,234.5, 1 234, 12% (as 0.12), $12, 12 € or (12). Adds to *dress. */
bool number_read(const char *text, char mark, double *value, unsigned *dress);

/* Reads a sign, digits, decimals and an exponent, and nothing else. The text ends with a NUL. */
bool number_read_plain(const char *text, char mark, double *value);

extern const double exact_powers_of_ten[23];

/* The commonest cells, without a branch on their shape: a minus, then up to 8 digits and marks.
 * Nine bytes must be readable. A quotient of two exact doubles is correctly rounded. */
ALWAYS_INLINE bool number_read_short(const char *text, size_t length, char mark, double *value)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    const uint64_t negative = text[0] == '-';
    const size_t size = length - negative;
    if (size - 1 >= 8) {
        return false;
    }
    uint64_t digits;
    memcpy(&digits, text + negative, sizeof digits);
    digits = (le64toh(digits) ^ each_byte * '0') << (64 - 8 * size);

    /* 1 in each byte that is not a digit. Only a lone mark may be. */
    const uint64_t others = (((digits + each_byte * 0x76) | digits) >> 7) & each_byte;
    const uint64_t has_mark = others != 0;
    const uint64_t wrong = (others & (others - 1)) | (size == has_mark) |
                           ((digits & others * 0xff) ^ others * (uint64_t)(mark ^ '0'));
    if (wrong) {
        return false;
    }
    const uint64_t before_mark = others - has_mark;
    const int decimals = 7 - __builtin_ctzll(others | UINT64_C(1) << 56) / 8;
    digits = (digits & before_mark) << 8 | (digits & ~(before_mark | others * 0xff));

    /* Pairs of digits, then fours, then all eight. */
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
    digits = (digits * 10000 + (digits >> 32)) & UINT32_MAX;

    const double magnitude = (double)(int64_t)digits / exact_powers_of_ten[decimals];
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits |= negative << 63;
    memcpy(value, &bits, sizeof bits);
    return true;
}
