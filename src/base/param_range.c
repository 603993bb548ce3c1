/* Moving through a parameter's values: one step, or a whole range. */
#include "base/memory.h"
#include "base/param.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANGE_DIGITS = 12, DEFAULT_RANGE_POINTS = 20 };

/* Removes the dust that 0.1 + 0.2 leaves. */
static double tidy(double number)
{
    return strtod(number_rounded(number, RANGE_DIGITS).chars, NULL);
}

/* The next of ... 0.5, 1, 2, 5, 10 ... beyond a positive number. */
static double next_round_number(double number, int direction)
{
    static const double multiples[] = {0.5, 1, 2, 5, 10, 20};
    const double decade = pow(10, floor(log10(number)));
    for (size_t i = 0; i < COUNT_OF(multiples); i++) {
        const double next =
            tidy(decade * multiples[direction > 0 ? i : COUNT_OF(multiples) - 1 - i]);
        if ((next - number) * direction > 0) {
            return next;
        }
    }
    return number;
}

static double next_number(const ParamSpec *spec, double number, int direction)
{
    const double least = spec->kind == PARAM_REAL ? 1e-12 : 1;
    if (!spec->logarithmic) {
        const double step = spec->step > 0 ? spec->step : 1;
        const double steps = tidy(number / step);
        return tidy(step * (direction > 0 ? floor(steps) + 1 : ceil(steps) - 1));
    }
    if (number <= 0) {
        return direction > 0 ? fmax(least, 1e-4) : NAN;
    }
    const double next = next_round_number(number, direction);
    return next < least ? 0 : next;
}

static bool step_word(const ParamSpec *spec, const ParamValue *value, int direction,
                      NumberText *next)
{
    const char *const *words = param_words(spec);
    const double position = value->number + direction;
    if (!(position >= 0) || !words[(size_t)position]) {
        return false;
    }
    snprintf(next->chars, sizeof next->chars, "%s", words[(size_t)position]);
    return true;
}

static bool step_fraction(double fraction, int direction, NumberText *next)
{
    static const ParamSpec tenths = {.kind = PARAM_REAL, .step = 0.1};
    const bool small = direction > 0 ? fraction < 0.1 : fraction <= 0.1;
    const double moved =
        small ? next_round_number(fraction, direction) : next_number(&tenths, fraction, direction);
    *next = moved == 1 ? (NumberText){"1.0"} : number_exact(moved);
    return moved >= 1e-6 && moved <= 1;
}

bool param_step(const ParamSpec *spec, const ParamValue *value, int direction, double entry,
                NumberText *next)
{
    if (spec->kind == PARAM_CHOICE || spec->kind == PARAM_SWITCH) {
        return step_word(spec, value, direction, next);
    }
    if (!param_is_numeric(spec)) {
        return false;
    }
    if (value->fraction) {
        return step_fraction(value->number, direction, next);
    }
    double moved = spec->kind == PARAM_REAL ? entry : round(entry);
    if (!isnan(value->number)) {
        moved = next_number(spec, value->number, direction);
    }
    if (isnan(moved)) {
        return false;
    }
    moved = fmin(fmax(moved, spec->low), spec->high);
    *next = number_exact(moved);
    return moved != value->number && param_allows(spec, moved);
}

static bool too_many(const ParamSpec *spec, Error *error)
{
    return FAIL(error,
                "%s would take more than the limit of %s values; give a count, as in `1..99:20`",
                spec->name, number_grouped(CANDIDATE_LIMIT).chars);
}

static bool add_value(const ParamSpec *spec, const char *text, Strings *texts, Error *error)
{
    if (texts->count == CANDIDATE_LIMIT) {
        return too_many(spec, error);
    }
    ParamValue value = {0};
    if (!param_parse(spec, text, &value, error)) {
        return false;
    }
    strings_add(texts, "%s", value.text);
    param_free(&value);
    return true;
}

static bool add_range(const ParamSpec *spec, const char *range, Strings *texts, Error *error)
{
    double from = 0;
    double to = 0;
    double count = NAN;
    const char *at = param_read_number(range, &from);
    at = at && text_starts_with(at, "..") ? param_read_number(at + 2, &to) : NULL;
    at = at && *at == ':' ? param_read_number(at + 1, &count) : at;
    if (!at || *at || count < 2 || count > floor(count)) {
        return FAIL(error, "'%s' is not a range; write `1..20`, or `1e-4..100:50` for 50 values",
                    range);
    }
    const bool fractions = spec->kind == PARAM_AMOUNT && fmin(from, to) < 1;
    const bool whole = spec->kind != PARAM_REAL && !fractions;
    const bool every_whole_number = isnan(count) && from == floor(from) && to == floor(to) &&
                                    (whole || (!spec->logarithmic && fabs(to - from) > 1));
    if (isnan(count)) {
        count = every_whole_number ? fabs(to - from) + 1 : DEFAULT_RANGE_POINTS;
    }
    if (count > CANDIDATE_LIMIT) {
        return too_many(spec, error);
    }
    const bool geometric = spec->logarithmic && !every_whole_number && from > 0 && to > 0;
    for (size_t i = 0; i < (size_t)count; i++) {
        const double along = (double)i / fmax(count - 1, 1);
        double number = geometric ? from * pow(to / from, along) : from + (to - from) * along;
        number = whole ? round(number) : tidy(number);
        const NumberText text =
            fractions && number == 1 ? (NumberText){"1.0"} : number_exact(number);
        if (!add_value(spec, text.chars, texts, error)) {
            return false;
        }
    }
    return true;
}

static int by_text_then_place(const void *a, const void *b)
{
    char **const *left = a;
    char **const *right = b;
    const int order = strcmp(**left, **right);
    return order ? order : (*left > *right) - (*left < *right);
}

static void drop_repeats(Strings *texts)
{
    char ***sorted = mem_small(texts->count, sizeof *sorted);
    for (size_t i = 0; i < texts->count; i++) {
        sorted[i] = &texts->items[i];
    }
    qsort(sorted, texts->count, sizeof *sorted, by_text_then_place);
    for (size_t i = texts->count; i-- > 1;) {
        if (text_equal(*sorted[i], *sorted[i - 1])) {
            free(*sorted[i]);
            *sorted[i] = NULL;
        }
    }
    free(sorted);
    size_t kept = 0;
    for (size_t i = 0; i < texts->count; i++) {
        if (texts->items[i]) {
            texts->items[kept++] = texts->items[i];
        }
    }
    texts->count = kept;
}

bool param_expand(const ParamSpec *spec, const char *values, Strings *texts, Error *error)
{
    bool ok = true;
    for (const char *at = values; ok && at;) {
        const char *comma = strchr(at, ',');
        char *item = mem_substring(at, comma ? (size_t)(comma - at) : strlen(at));
        ok = param_is_numeric(spec) && strstr(item, "..") ? add_range(spec, item, texts, error)
                                                          : add_value(spec, item, texts, error);
        free(item);
        at = comma ? comma + 1 : NULL;
    }
    if (ok) {
        drop_repeats(texts);
    } else {
        strings_free(texts);
    }
    return ok;
}
