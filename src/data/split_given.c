/* Rounds that the data dictate: by time, or by a column's levels. */
#include "data/split_marks.h"

#include "base/suggest.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The first position whose time is at least `time`, or with `after`, more than it. */
static size_t time_position(const double *sorted, size_t count, double time, bool after)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (sorted[middle] < time || (after && sorted[middle] == time)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Moves a boundary back to the start of its run of equal times or, where that would not leave it
 * past `floor`, on to the next run. */
static size_t snap_boundary(const double *sorted, size_t rows, size_t wanted, size_t floor)
{
    const size_t back = time_position(sorted, rows, sorted[wanted], false);
    return back > floor ? back : time_position(sorted, rows, sorted[floor], true);
}

/* Holds out the rows from `start` to `end`, and trains on those that come a gap before. */
static bool cut_at(const double *sorted, size_t rows, size_t start, size_t end, size_t gap,
                   MarkCut *cut, Error *error)
{
    const size_t past = gap < start ? time_position(sorted, rows, sorted[start - gap], false) : 0;
    *cut = (MarkCut){(uint32_t)start, (uint32_t)end, (uint32_t)past, UINT32_MAX};
    return past > 0 || FAIL(error, "gap=%zu leaves no rows to train on; use a smaller gap", gap);
}

static bool cut_stretches(const Scheme *scheme, const double *sorted, const Dataset *data,
                          MarkCut *cuts, Error *error)
{
    const size_t rows = data->rows;
    const bool holdout = scheme->kind == SCHEME_HOLDOUT;
    const size_t folds = holdout ? 1 : scheme->count;
    const size_t size =
        holdout ? (size_t)ceil(scheme->fraction * (double)rows) : rows / (folds + 1);
    const char *way_out = holdout ? "hold out another fraction" : "use fewer folds";
    if (size == 0 || size >= rows) {
        return FAIL(error,
                    "%zu rows are too few to split in this way by time; %s, or `structure none`",
                    rows, way_out);
    }
    for (size_t fold = 0, start = 0; fold < folds; fold++) {
        start = snap_boundary(sorted, rows, rows - (folds - fold) * size, start);
        if (start == rows) {
            return FAIL(
                error,
                "too few different times, as equal ones stay on one side; %s, or `structure none`",
                way_out);
        }
        if (!cut_at(sorted, rows, start, rows, data->gap, &cuts[fold], error)) {
            return false;
        }
        if (fold > 0) {
            cuts[fold - 1].test_below = (uint32_t)start;
        }
    }
    return true;
}

/* The latest time, and as many before it as there is room for in the later half of the rows. */
static bool cut_each_time(const double *sorted, const Dataset *data, MarkCut *cuts, size_t *count,
                          Error *error)
{
    const size_t rows = data->rows;
    size_t start = time_position(sorted, rows, sorted[rows - 1], false);
    if (start == 0) {
        return FAIL(error, "all the rows have the same time; use `structure none`");
    }
    for (size_t times = 1; times < *count; times++) {
        const size_t earlier = time_position(sorted, rows, sorted[start - 1], false);
        start = 2 * earlier >= rows ? earlier : start;
    }
    for (*count = 0; start < rows; start = cuts[(*count)++].test_below) {
        const size_t end = time_position(sorted, rows, sorted[start], true);
        if (!cut_at(sorted, rows, start, end, data->gap, &cuts[*count], error)) {
            return false;
        }
    }
    return true;
}

bool marks_by_time(const Scheme *scheme, const Dataset *data, uint32_t *marks, MarkCut *cuts,
                   size_t *count, Error *error)
{
    const size_t rows = data->rows;
    Arena arena = {0};
    double *sorted = ARENA_ARRAY(&arena, double, rows);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, rows);
    bool ok = arena_ok(&arena, error) && sort_order(data->times, rows, order, error);
    for (size_t i = 0, first = 0; ok && i < rows; i++) {
        sorted[i] = data->times[order[i]];
        first = sorted[i] == sorted[first] ? first : i;
        marks[order[i]] = (uint32_t)first;
    }
    ok = ok && (scheme->kind == SCHEME_LOO ? cut_each_time(sorted, data, cuts, count, error)
                                           : cut_stretches(scheme, sorted, data, cuts, error));
    arena_free(&arena);
    return ok;
}

static bool same_number(const char *a, const char *b)
{
    char *end_a = NULL;
    char *end_b = NULL;
    return strtod(a, &end_a) == strtod(b, &end_b) && end_a != a && end_b != b && !*end_a && !*end_b;
}

/* Matches exactly, else ignoring case or how a number is written. An empty name gives no part. */
static bool find_part(const Dataset *data, const char *name, int32_t *part, Error *error)
{
    *part = CODE_UNSEEN;
    for (size_t p = 0; name[0] && p < data->part_count; p++) {
        const char *level = data->part_names[p];
        if (strcmp(level, name) == 0 ||
            (*part < 0 && (strcasecmp(level, name) == 0 || same_number(level, name)))) {
            *part = (int32_t)p;
        }
    }
    if (*part >= 0 || !name[0]) {
        return true;
    }
    Suggestion suggestion = {.typed = name};
    Text way_out = {0};
    text_add(&way_out, "the column has ");
    for (size_t p = 0; p < data->part_count; p++) {
        suggest_offer(&suggestion, data->part_names[p]);
        text_add_listed(&way_out, data->part_names[p], p, data->part_count);
    }
    suggest_error(&suggestion, "level", text_chars(&way_out), error);
    text_free(&way_out);
    return false;
}

bool marks_by_level(const Scheme *scheme, const Dataset *data, uint32_t *marks, Error *error)
{
    int32_t train = 0;
    int32_t test = 0;
    if (!find_part(data, scheme->train_level, &train, error) ||
        !find_part(data, scheme->test_level, &test, error)) {
        return false;
    }
    if (train == test) {
        return FAIL(error, "train= and test= name the same rows; give two different levels");
    }
    const uint32_t others = train < 0 ? MARK_TRAIN : test < 0 ? MARK_TEST : MARK_UNUSED;
    size_t sizes[MARK_TRAIN + 1] = {0};
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t part = data->parts[row];
        marks[row] = part == CODE_MISSING ? MARK_UNUSED
                     : part == train      ? MARK_TRAIN
                     : part == test       ? MARK_TEST
                                          : others;
        sizes[marks[row]]++;
    }
    if (sizes[MARK_TRAIN] == 0 || sizes[MARK_TEST] == 0) {
        return FAIL(error, "no row in use is left to %s on; check the levels and the filter",
                    sizes[MARK_TRAIN] == 0 ? "train" : "test");
    }
    return true;
}

bool marks_by_part(const Dataset *data, uint32_t *marks, size_t *folds, Error *error)
{
    uint32_t *numbers = mem_zeroed(data->part_count, sizeof *numbers, error);
    if (!numbers) {
        return false;
    }
    for (size_t row = 0; row < data->rows; row++) {
        if (data->parts[row] >= 0) {
            numbers[data->parts[row]] = 1;
        }
    }
    *folds = 0;
    for (size_t part = 0; part < data->part_count; part++) {
        numbers[part] = numbers[part] ? (uint32_t)(*folds)++ : 0;
    }
    for (size_t row = 0; row < data->rows; row++) {
        marks[row] = data->parts[row] >= 0 ? numbers[data->parts[row]] : UINT32_MAX;
    }
    free(numbers);
    if (*folds < 2 || *folds > SPLIT_LIMIT) {
        return FAIL(error, "column= makes %zu fold%s, not from 2 to %s; choose another column",
                    *folds, text_plural(*folds), number_grouped(SPLIT_LIMIT).chars);
    }
    return true;
}
