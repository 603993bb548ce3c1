#include "data/read/number.h"

#include "base/bits.h"

#include <ctype.h>
#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

enum { EXACT_DIGITS = 19, LONGEST_NUMBER = 800, EXPONENT_CAP = 100000 };

const double exact_powers_of_ten[23] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                        1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                        1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

ALWAYS_INLINE bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* digits * 10^exponent, where the power is an exact double. The product or quotient is taken in
 * integers, to 62 bits and one that says whether more follow, so that it is rounded only once. */
ALWAYS_INLINE bool scale_exactly(uint64_t digits, long exponent, double *value)
{
    enum { FRACTION_BITS = DBL_MANT_DIG - 1, BIAS = DBL_MAX_EXP - 1 };
    const size_t places = (size_t)labs(exponent);
    if (places >= COUNT_OF(exact_powers_of_ten)) {
        return false;
    }
    const uint64_t power = bits_of(exact_powers_of_ten[places]);
    const uint64_t lead = UINT64_C(1) << FRACTION_BITS;
    const uint64_t mantissa = power % lead + lead;
    const int twos = (int)(power >> FRACTION_BITS) - BIAS - FRACTION_BITS;
    const int spare = 64 - (int)bit_length(digits);
    const Wide full = digits << spare;
    uint64_t kept;
    int shift;
    if (exponent < 0) {
        kept = (uint64_t)((full << 51) / mantissa);
        kept |= kept * mantissa != (uint64_t)(full << 51);
        shift = -51 - twos;
    } else {
        kept = (uint64_t)(full * mantissa >> 54);
        kept |= (uint64_t)(full * mantissa) << 10 != 0;
        shift = 54 + twos;
    }
    *value = (double)(int64_t)kept * double_of((uint64_t)(BIAS + shift - spare) << FRACTION_BITS);
    return true;
}

/* The digits in [first, end), the mark aside, times 10^exponent. */
static bool scale_slowly(const char *first, const char *end, long exponent, double *value)
{
    char plain[LONGEST_NUMBER + 32];
    size_t length = 0;
    if (end - first > LONGEST_NUMBER) {
        return false;
    }
    for (; first < end; first++) {
        plain[length] = *first;
        length += is_digit(*first);
    }
    snprintf(plain + length, sizeof plain - length, "e%ld", exponent);
    *value = strtod(plain, NULL);
    return isfinite(*value);
}

/* Joins pairs of digits, then fours, then all eight, inside one word. */
ALWAYS_INLINE bool add_eight_digits(const char *at, uint64_t *digits)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ each_byte * '0';
    if (((word + each_byte * (0x80 - 10)) | word) & each_byte * 0x80) {
        return false;
    }
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *digits = *digits * 100000000 + ((word * 10000 + (word >> 32)) & UINT32_MAX);
    return true;
}

ALWAYS_INLINE const char *add_digits(const char *at, uint64_t *digits)
{
    for (; is_digit(*at); at++) {
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

ALWAYS_INLINE const char *add_exponent(const char *at, long *exponent)
{
    if (*at != 'e' && *at != 'E') {
        return at;
    }
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit)) {
        return at;
    }
    long size = 0;
    for (; is_digit(*digit); digit++) {
        size = MIN(size * 10 + (*digit - '0'), EXPONENT_CAP);
    }
    *exponent += at[1] == '-' ? -size : size;
    return digit;
}

/* An unsigned number that fills the text, times 10^exponent. */
ALWAYS_INLINE bool read_magnitude(const char *first, const char *limit, char mark, long exponent,
                                  double *value)
{
    uint64_t digits = 0;
    const char *end = add_digits(first, &digits);
    long count = end - first;
    if (*end == mark) {
        const char *decimals = end + 1;
        for (end = decimals; limit - end >= 8 && add_eight_digits(end, &digits);) {
            end += 8;
        }
        end = add_digits(end, &digits);
        count += end - decimals;
        exponent -= end - decimals;
    }
    if (count == 0 || add_exponent(end, &exponent) != limit) {
        return false;
    }
    for (const char *at = first; count > EXACT_DIGITS && (*at == '0' || *at == mark); at++) {
        count -= *at == '0';
    }
    return (count <= EXACT_DIGITS && scale_exactly(digits, exponent, value)) ||
           scale_slowly(first, end, exponent, value);
}

bool number_read_sized(const char *text, size_t length, char mark, double *value)
{
    const bool has_sign = (text[0] == '-') | (text[0] == '+');
    if (!read_magnitude(text + has_sign, text + length, mark, 0, value)) {
        return false;
    }
    *value = copysign(*value, 1 - 2 * (text[0] == '-'));
    return true;
}

/* If one of the NULL-ended symbols is at *at, moves past it and returns its position plus 1. */
static unsigned take(const char **at, const char *const *symbols)
{
    for (unsigned i = 0; symbols[i]; i++) {
        if (**at == symbols[i][0] && strncmp(*at, symbols[i], strlen(symbols[i])) == 0) {
            *at += strlen(symbols[i]);
            return i + 1;
        }
    }
    return 0;
}

static const char *const spaces[] = {" ", "\u00a0", "\u202f", "\u2009", NULL};
static const char *const apostrophes[] = {"'", "\u2019", NULL};
static const char *const minuses[] = {"-", "\u2212", "\u2013", NULL};
static const char *const currencies[] = {"$",    "€",    "£",    "¥",    "￥",   "₹",
                                         "₩",    "₽",    "R$",   "US$",  "Rs ",  "Rs. ",
                                         "USD ", "EUR ", "GBP ", "CHF ", "INR ", NULL};

/* What stands around the digits. */
typedef struct {
    unsigned notation;
    bool has_sign, negative, open_bracket;
} Affixes;

static bool take_unit(const char **at, Affixes *affixes)
{
    if (affixes->notation & (NUMBER_CURRENCIES | NUMBER_PERCENT)) {
        return false;
    }
    const unsigned currency = take(at, currencies);
    affixes->notation |= currency ? (unsigned)NUMBER_CURRENCY << (currency - 1) : 0;
    return currency;
}

static bool take_sign(const char **at, Affixes *affixes)
{
    if (affixes->has_sign) {
        return false;
    }
    affixes->open_bracket = **at == '(';
    if (**at == '+' || **at == '(') {
        affixes->has_sign = true;
        affixes->negative = *(*at)++ == '(';
    } else {
        affixes->has_sign = affixes->negative = take(at, minuses);
    }
    return affixes->has_sign;
}

/* The letters are Eurostat's. k, m and bn are not among them, as they change the number. */
bool number_is_flag(const char *text)
{
    static const char *const signs[] = {"*", "†", "‡", NULL};
    const size_t letters = strspn(text, "bcdefnprsuz");
    if (letters > 0) {
        return letters <= 3 && !text[letters] && strcmp(text, "bn") != 0;
    }
    if (*text == '(' || *text == '[') {
        const char *inside = text + 1 + (strncmp(text, "[note ", 6) == 0 ? 5 : 0);
        const size_t length = *text == '(' ? strspn(inside, "abcdefnprsuzEPR")
                                           : strspn(inside, "abcdefnprsuxzEPR0123456789");
        return length > 0 && length <= 2 && inside[length] == (*text == '(' ? ')' : ']') &&
               !inside[length + 1];
    }
    const char *rest = text;
    while (take(&rest, signs)) {
    }
    return rest > text && !*rest;
}

static bool take_suffix(const char *at, Affixes *affixes)
{
    while (*at) {
        if (*at == ')' && affixes->open_bracket) {
            affixes->open_bracket = false;
            at++;
        } else if (*at == '%' && !(affixes->notation & (NUMBER_CURRENCIES | NUMBER_PERCENT))) {
            affixes->notation |= NUMBER_PERCENT;
            at++;
        } else if (*at == '-' && !affixes->has_sign) {
            affixes->has_sign = affixes->negative = true;
            at++;
        } else if (!take(&at, spaces) && !take_unit(&at, affixes)) {
            affixes->notation |= NUMBER_FLAGGED;
            const bool attached = isalpha((unsigned char)*at) && at[-1] != ' '; /* 3d, 720p */
            return !affixes->open_bracket && !attached && number_is_flag(at);
        }
    }
    return !affixes->open_bracket;
}

static size_t digit_run(const char *at)
{
    size_t length = 0;
    while (is_digit(at[length])) {
        length++;
    }
    return length;
}

/* Copies the whole part without what groups its digits: in threes, or as in 12,34,567. */
static bool take_whole_part(const char **at, char mark, char **out, Affixes *affixes)
{
    size_t run = digit_run(*at);
    const bool may_group = run >= 1 && run <= 3 && **at != '0';
    for (size_t groups = 0;; groups++) {
        *out = mempcpy(*out, *at, run);
        *at += run;
        const char *next = *at;
        const bool by_mark = *next == number_other_mark(mark);
        next += by_mark;
        if (!(by_mark || take(&next, spaces) || take(&next, apostrophes)) || !is_digit(*next)) {
            return groups == 0 || run == 3;
        }
        run = digit_run(next);
        if (!may_group || !(run == 3 || (run == 2 && **at == ','))) {
            return false;
        }
        affixes->notation |= by_mark ? NUMBER_GROUPED : 0;
        *at = next;
    }
}

/* A spreadsheet's accounting format shows zero as a dash beside the currency. */
static bool is_accounting_zero(const Affixes *affixes)
{
    return affixes->notation & NUMBER_CURRENCIES && affixes->negative && !affixes->open_bracket;
}

/* In the price 12,- the dash stands for no cents, and is not a sign. */
static void take_dash_for_cents(const char **at, char mark)
{
    if (**at == mark) {
        for (const char *next = *at + 1; take(&next, minuses);) {
            *at = next;
        }
    }
}

/* Whether it starts with a full-width form, such as an East Asian keyboard gives for digits. */
static bool is_full_width(const char *text)
{
    return text[0] == '\xef' && text[1] == '\xbc';
}

static bool read_full_width(const char *text, char mark, double *value, unsigned *notation)
{
    char *narrow = (char *)utf8proc_NFKC((const utf8proc_uint8_t *)text);
    const bool ok = narrow && !strchr(narrow, '\xef') && number_read(narrow, mark, value, notation);
    free(narrow);
    return ok;
}

bool number_read(const char *text, char mark, double *value, unsigned *notation)
{
    if (number_read_plain(text, mark, value)) {
        *notation |=
            number_is_vast(*value) && !text[strspn(text, "+-0123456789")] ? NUMBER_LONG : 0;
        return true;
    }
    const char *after_currency = text;
    if (isalpha((unsigned char)text[0]) && !take(&after_currency, currencies)) {
        return false;
    }
    if (is_full_width(text + (*text == '-'))) {
        return read_full_width(text, mark, value, notation);
    }
    Affixes affixes = {0};
    while (!is_digit(*text) && (take_sign(&text, &affixes) || take_unit(&text, &affixes))) {
        while (take(&text, spaces)) {
        }
    }
    if (!*text && is_accounting_zero(&affixes)) {
        *value = 0;
        *notation |= affixes.notation;
        return true;
    }
    char plain[LONGEST_NUMBER];
    char *out = plain;
    if ((!is_digit(*text) && *text != mark) || strlen(text) >= sizeof plain ||
        !take_whole_part(&text, mark, &out, &affixes)) {
        return false;
    }
    take_dash_for_cents(&text, mark);
    long unused = 0;
    const char *end = add_exponent(*text == mark ? text + 1 + digit_run(text + 1) : text, &unused);
    out = mempcpy(out, text, (size_t)(end - text));
    *out = '\0';
    if (!take_suffix(end, &affixes) ||
        !read_magnitude(plain, out, mark, affixes.notation & NUMBER_PERCENT ? -2 : 0, value)) {
        return false;
    }
    *value = affixes.negative ? -*value : *value;
    *notation |= affixes.notation;
    return true;
}
