#include "data/expr/operation.h"

#include "base/compiler.h"
#include "data/calendar.h"

#include <math.h>
#include <string.h>

/* Defines a kernel from its value on one row, in terms of the operands x and y. */
#define UNARY(name, value)                                                                         \
    VECTORISED static void name(Cells *operands)                                                   \
    {                                                                                              \
        for (size_t i = 0; i < EXPR_BLOCK; i++) {                                                  \
            const double x = operands[0].numbers[i];                                               \
            operands[0].numbers[i] = (value);                                                      \
        }                                                                                          \
    }

#define BINARY(name, value)                                                                        \
    VECTORISED static void name(Cells *operands)                                                   \
    {                                                                                              \
        for (size_t i = 0; i < EXPR_BLOCK; i++) {                                                  \
            const double x = operands[0].numbers[i], y = operands[1].numbers[i];                   \
            operands[0].numbers[i] = (value);                                                      \
        }                                                                                          \
    }

#define ON_TEXTS(name, test)                                                                       \
    static void name(Cells *operands)                                                              \
    {                                                                                              \
        for (size_t i = 0; i < EXPR_BLOCK; i++) {                                                  \
            const char *x = operands[0].texts[i], *y = operands[1].texts[i];                       \
            operands[0].numbers[i] = x && y ? truth(test) : UNKNOWN;                               \
        }                                                                                          \
    }

#define UNKNOWN ((double)NAN)

static inline double truth(bool holds)
{
    return holds ? 1.0 : 0.0;
}

/* A table holds no infinities: what overflows or has no value is missing. */
static inline double bounded(double value)
{
    return isfinite(value) ? value : UNKNOWN;
}

static inline double unless_missing(double x, double y, double value)
{
    return isunordered(x, y) ? UNKNOWN : value;
}

/* Within the years 1 to 9999. */
static inline double as_date(double days)
{
    return days >= -719162 && days < 2932897 ? days : UNKNOWN;
}

static inline CivilDate civil(double days)
{
    return calendar_date((long)floor(days));
}

/* 1 January 1970 was a Thursday. */
static inline double iso_weekday(double days)
{
    const double since_monday = floor(days) + 3;
    return since_monday - 7 * floor(since_monday / 7) + 1;
}

/* A stored time of day may be a hair short of the hour, so half a millisecond is added. */
static inline double hour_of(double days)
{
    const double hour = floor(24 * (days - floor(days) + 0.0005 / SECONDS_IN_DAY));
    return hour > 23 ? 23 : hour;
}

// clang-format off
BINARY(add, bounded(x + y))
BINARY(subtract, bounded(x - y))
BINARY(multiply, bounded(x * y))
BINARY(divide, bounded(x / y))
BINARY(power, unless_missing(x, y, bounded(y == 2 ? x * x : pow(x, y))))
BINARY(days_after, as_date(x + y))
BINARY(days_before, as_date(x - y))
BINARY(lesser, unless_missing(x, y, x < y ? x : y))
BINARY(greater, unless_missing(x, y, x > y ? x : y))

BINARY(equal, unless_missing(x, y, truth(x == y)))
BINARY(unequal, unless_missing(x, y, truth(x != y)))
BINARY(below, unless_missing(x, y, truth(x < y)))
BINARY(at_most, unless_missing(x, y, truth(x <= y)))
BINARY(above, unless_missing(x, y, truth(x > y)))
BINARY(at_least, unless_missing(x, y, truth(x >= y)))

ON_TEXTS(text_same, strcmp(x, y) == 0)
ON_TEXTS(text_differs, strcmp(x, y) != 0)
ON_TEXTS(text_below, strcmp(x, y) < 0)
ON_TEXTS(text_at_most, strcmp(x, y) <= 0)
ON_TEXTS(text_above, strcmp(x, y) > 0)
ON_TEXTS(text_at_least, strcmp(x, y) >= 0)

/* One operand may settle these although the other is unknown. */
BINARY(both, x == 0 || y == 0 ? 0 : unless_missing(x, y, 1))
BINARY(either, fabs(x) > 0 || fabs(y) > 0 ? 1 : unless_missing(x, y, 0))
UNARY(opposite, isnan(x) ? x : truth(x == 0))
UNARY(is_missing, truth(isnan(x)))

UNARY(negate, 0 - x)
UNARY(take_log, x > 0 ? log(x) : UNKNOWN)
UNARY(take_log10, x > 0 ? log10(x) : UNKNOWN)
UNARY(take_exp, bounded(exp(x)))
UNARY(take_sqrt, x >= 0 ? sqrt(x) : UNKNOWN)
UNARY(take_abs, fabs(x))
UNARY(take_floor, floor(x))
UNARY(take_round, round(x) + 0.0)
UNARY(take_sin, sin(x))
UNARY(take_cos, cos(x))

UNARY(take_year, isnan(x) ? x : civil(x).year)
UNARY(take_month, isnan(x) ? x : civil(x).month)
UNARY(take_day, isnan(x) ? x : civil(x).day)
UNARY(take_weekday, iso_weekday(x))
UNARY(take_hour, hour_of(x))
// clang-format on

static void text_is_missing(Cells *operands)
{
    for (size_t i = 0; i < EXPR_BLOCK; i++) {
        operands[0].numbers[i] = truth(!operands[0].texts[i]);
    }
}

VECTORISED static void choose(Cells *operands)
{
    for (size_t i = 0; i < EXPR_BLOCK; i++) {
        const double test = operands[0].numbers[i];
        const double yes = operands[1].numbers[i], no = operands[2].numbers[i];
        operands[0].numbers[i] = isnan(test) ? test : test != 0 ? yes : no;
    }
}

static void choose_text(Cells *operands)
{
    for (size_t i = 0; i < EXPR_BLOCK; i++) {
        const double test = operands[0].numbers[i];
        operands[0].texts[i] = isnan(test) ? NULL : operands[test != 0 ? 1 : 2].texts[i];
    }
}

// clang-format off
#define COMPARISON(name, of_numbers, of_texts)                                                     \
    {name, "nn", 'c', of_numbers}, {name, "dd", 'c', of_numbers}, {name, "tt", 'c', of_texts}
// clang-format on

const Operation operations[] = {
    {"+", "nn", 'n', add},
    {"+", "dn", 'd', days_after},
    {"+", "nd", 'd', days_after},
    {"-", "n", 'n', negate},
    {"-", "nn", 'n', subtract},
    {"-", "dd", 'n', subtract},
    {"-", "dn", 'd', days_before},
    {"*", "nn", 'n', multiply},
    {"/", "nn", 'n', divide},
    {"^", "nn", 'n', power},
    COMPARISON("==", equal, text_same),
    COMPARISON("!=", unequal, text_differs),
    COMPARISON("<", below, text_below),
    COMPARISON("<=", at_most, text_at_most),
    COMPARISON(">", above, text_above),
    COMPARISON(">=", at_least, text_at_least),
    {"and", "nn", 'c', both},
    {"or", "nn", 'c', either},
    {"not", "n", 'c', opposite},
    {"if", "ncc", 'c', choose},
    {"if", "nnn", 'n', choose},
    {"if", "ndd", 'd', choose},
    {"if", "ntt", 't', choose_text},
    {"missing", "n", 'c', is_missing},
    {"missing", "d", 'c', is_missing},
    {"missing", "t", 'c', text_is_missing},
    {"min", "nn", 'n', lesser},
    {"min", "dd", 'd', lesser},
    {"max", "nn", 'n', greater},
    {"max", "dd", 'd', greater},
    {"log", "n", 'n', take_log},
    {"log10", "n", 'n', take_log10},
    {"exp", "n", 'n', take_exp},
    {"sqrt", "n", 'n', take_sqrt},
    {"abs", "n", 'n', take_abs},
    {"floor", "n", 'n', take_floor},
    {"round", "n", 'n', take_round},
    {"sin", "n", 'n', take_sin},
    {"cos", "n", 'n', take_cos},
    {"year", "d", 'n', take_year},
    {"month", "d", 'n', take_month},
    {"day", "d", 'n', take_day},
    {"weekday", "d", 'n', take_weekday},
    {"hour", "d", 'n', take_hour},
    {NULL, NULL, 0, NULL},
};
