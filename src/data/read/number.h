/* Cells as numbers, correctly rounded. `mark` is the decimal mark: '.' or ','. */
#pragma once

#include "base/compiler.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* The flags of a number's notation. */
enum {
    NUMBER_GROUPED = 1 << 0, /* by the other mark, as in 1,234.5 */
    NUMBER_PERCENT = 1 << 1,
    NUMBER_LONG = 1 << 2,       /* whole, and past where a double holds every whole number */
    NUMBER_FLAGGED = 1 << 3,    /* as statistics offices mark estimates: 12.3 p, 12.3*, 12.3 [1] */
    DATE_ZONE_ASSUMED = 1 << 4, /* not a number's: see zone_is_assumed() */
    NUMBER_CURRENCY = 1 << 5,   /* the first of one bit for each currency */
    NUMBER_CURRENCIES = 0xfffff * NUMBER_CURRENCY,
};

static inline bool number_is_vast(double value)
{
    return fabs(value) >= 0x1p53;
}

static inline char number_other_mark(char mark)
{
    return mark == ',' ? '.' : ',';
}

/* Reads 12, -1.5e3, 1,234.5, 1 234, 12% (as 0.12), $12, 12 €, 12,-, $ - (as 0), (12) or 12-.
 * A flag may follow. Adds to *notation. */
bool number_read(const char *text, char mark, double *value, unsigned *notation);

/* Whether the text is one of those flags, and nothing else. */
bool number_is_flag(const char *text);

/* Reads a sign, digits, decimals and an exponent, and nothing else. The text ends with a NUL. */
bool number_read_sized(const char *text, size_t length, char mark, double *value);

static inline bool number_read_plain(const char *text, char mark, double *value)
{
    return number_read_sized(text, strlen(text), mark, value);
}

extern const double exact_powers_of_ten[23];

/* The commonest cells: a minus, then digits with at most one mark. So few digits make an exact
 * double, and a quotient of two of those is correctly rounded. Reading a byte at a time beats
 * wider loads, which stall on the bytes that the tokenizer has just stored. */
ALWAYS_INLINE bool number_read_short(const char *text, size_t length, char mark, double *value)
{
    static const double signs[] = {1, -1};
    const bool negative = text[0] == '-';
    const char *const end = text + length;
    const char *after_mark = NULL;
    int64_t digits = 0;
    if (length > DBL_DIG) {
        return false;
    }
    for (const char *at = text + negative; at < end; at++) {
        const unsigned digit = (unsigned char)*at - (unsigned)'0';
        if (digit < 10) {
            digits = digits * 10 + digit;
        } else if (*at == mark && !after_mark) {
            after_mark = at + 1;
        } else {
            return false;
        }
    }
    *value =
        signs[negative] * (double)digits / exact_powers_of_ten[after_mark ? end - after_mark : 0];
    return length > (size_t)negative + (after_mark != NULL);
}
