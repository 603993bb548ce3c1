#include "base/digits.h"

#include "base/bits.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* 5^places times a 53-bit mantissa then fits in a Wide, with a bit to spare. */
enum { MOST_PLACES = 31 };

/* value = mantissa / 2^shift */
typedef struct {
    uint64_t mantissa;
    int shift;
} Binary;

static Wide power_of_five(int exponent)
{
    Wide power = 1;
    for (Wide square = 5; exponent > 0; exponent /= 2, square *= square) {
        power *= exponent % 2 ? square : 1;
    }
    return power;
}

/* Rounds value * 10^places to a whole number, in exact arithmetic. It reads back as the value if it
 * is nearer to that than to the next double, and the one below a power of two is half as far.
 * `gap` is 5^places, the distance between doubles on this scale. */
static bool round_to_places(Binary value, int places, Wide gap, uint64_t *digits)
{
    const Wide exact = gap * value.mantissa;
    const int shift = value.shift - places;
    const Wide half = (Wide)1 << (shift - 1);
    *digits = (uint64_t)((exact + half - 1 + (exact >> shift & 1)) >> shift);
    const Wide rounded = (Wide)*digits << shift;
    if (rounded >= exact) {
        return 2 * (rounded - exact) < gap;
    }
    const bool power_of_two = (value.mantissa & (value.mantissa - 1)) == 0;
    return (power_of_two ? 4 : 2) * (exact - rounded) < gap;
}

/* digits / 10^places, as printf's %g lays it out. */
static size_t lay_out(uint64_t digits, int places, char *out)
{
    for (; places > 0 && digits % 10 == 0; digits /= 10) {
        places--;
    }
    char figures[MOST_PLACES + 2];
    char *const end = figures + sizeof figures;
    char *first = end;
    for (; digits >= 10000; digits /= 10000) {
        const uint32_t four = (uint32_t)(digits % 10000);
        *--first = (char)('0' + four % 10);
        *--first = (char)('0' + four / 10 % 10);
        *--first = (char)('0' + four / 100 % 10);
        *--first = (char)('0' + four / 1000);
    }
    for (; digits > 0; digits /= 10) {
        *--first = (char)('0' + digits % 10);
    }
    const int exponent = (int)(end - first) - 1 - places;
    const bool scientific = exponent < -4;
    places += scientific ? exponent : 0;
    while (end - first <= places) {
        *--first = '0';
    }
    char *at = mempcpy(out, first, (size_t)(end - first - places));
    *at = '.';
    at = mempcpy(at + (places > 0), end - places, (size_t)places);
    if (scientific) {
        at = mempcpy(at, "e-1", exponent <= -10 ? 3 : 2);
        *at++ = (char)('0' + -exponent % 10);
    }
    *at = '\0';
    return (size_t)(at - out);
}

size_t digits_write(double value, NumberText *text)
{
    const double size = fabs(value);
    if (!(size >= 1e-13 && size < 1e13)) {
        *text = value == 0 ? (NumberText){"0"} : number_exact(value);
        return strlen(text->chars);
    }
    int binary_exponent;
    const double fraction = frexp(size, &binary_exponent);
    const Binary binary = {(uint64_t)(fraction * 0x1p53), DBL_MANT_DIG - binary_exponent};

    /* The decimal exponent is this or one more, so the first try has 14 or 15 digits. */
    const int exponent = (int)floor((binary_exponent - 1) * (M_LN2 / M_LN10));
    int places = DBL_DIG - 2 - exponent;
    uint64_t digits;
    for (Wide gap = power_of_five(places); !round_to_places(binary, places, gap, &digits);
         gap *= 5) {
        places++;
    }
    text->chars[0] = '-';
    return (value < 0) + lay_out(digits, places, text->chars + (value < 0));
}
