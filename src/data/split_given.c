/* Rounds that the data dictate: by time, or by a column's levels. */
#include "data/split_marks.h"

#include "base/suggest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ROWS_PER_CHECK = 1 << 16 };

/* Merges runs of doubling length between two arrays, so that it can be stopped; rows are mostly in
 * order already, which then costs one pass. Returns the array that is sorted. */
static const double *sort_times(const double *times, size_t rows, double *first, double *second,
                                Job *job, Error *error)
{
    size_t ordered = 1;
    while (ordered < rows && times[ordered - 1] <= times[ordered]) {
        ordered++;
    }
    const double *from = times;
    for (size_t run = 1; ordered < rows && run < rows; run *= 2) {
        double *to = from == first ? second : first;
        for (size_t start = 0; start < rows; start += 2 * run) {
            const size_t middle = MIN(start + run, rows);
            const size_t end = MIN(middle + run, rows);
            for (size_t left = start, right = middle, at = start; at < end; at++) {
                const bool take_left = right == end || (left < middle && from[left] <= from[right]);
                to[at] = take_left ? from[left++] : from[right++];
            }
        }
        if (!job_check(job, error)) {
            return NULL;
        }
        from = to;
    }
    return from;
}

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

static bool cut_times(const Scheme *scheme, const double *sorted, size_t rows, MarkCut *cuts,
                      Error *error)
{
    const bool holdout = scheme->kind == SCHEME_HOLDOUT;
    const size_t folds = holdout ? 1 : scheme->count;
    const size_t size =
        holdout ? (size_t)ceil(scheme->fraction * (double)rows) : rows / (folds + 1);
    const char *way_out = holdout ? "hold out another fraction" : "use fewer folds";
    if (size == 0 || size >= rows) {
        return FAIL(error, "%zu rows are too few to split in this way by time; %s", rows, way_out);
    }
    for (size_t fold = 0, start = 0; fold < folds; fold++) {
        start = snap_boundary(sorted, rows, rows - (folds - fold) * size, start);
        if (start == rows) {
            return FAIL(error, "too few different times, as equal ones stay on one side; %s",
                        way_out);
        }
        const size_t past = scheme->gap < start
                                ? time_position(sorted, rows, sorted[start - scheme->gap], false)
                                : 0;
        if (past == 0) {
            return FAIL(error, "gap=%zu leaves no rows to train on; use a smaller gap",
                        scheme->gap);
        }
        cuts[fold] = (MarkCut){(uint32_t)start, (uint32_t)rows, (uint32_t)past, UINT32_MAX};
        if (fold > 0) {
            cuts[fold - 1].test_below = (uint32_t)start;
        }
    }
    return true;
}

bool marks_by_time(const Scheme *scheme, const Dataset *data, uint32_t *marks, MarkCut *cuts,
                   Job *job, Error *error)
{
    const size_t rows = data->rows;
    for (size_t row = 0; row < rows; row++) {
        if (isnan(data->times[row])) {
            return FAIL(error,
                        "some rows have no time; leave them out with `filter not missing(COL)`");
        }
    }
    double *room = mem_array(rows, 2 * sizeof *room, error);
    const double *sorted =
        room ? sort_times(data->times, rows, room, room + rows, job, error) : NULL;
    bool ok = sorted != NULL;
    for (size_t row = 0; ok && row < rows; row++) {
        marks[row] = (uint32_t)time_position(sorted, rows, data->times[row], false);
        ok = row % ROWS_PER_CHECK != 0 || job_check(job, error);
    }
    ok = ok && cut_times(scheme, sorted, rows, cuts, error);
    free(room);
    return ok;
}

static bool same_number(const char *a, const char *b)
{
    char *end_a = NULL;
    char *end_b = NULL;
    return strtod(a, &end_a) == strtod(b, &end_b) && end_a != a && end_b != b && !*end_a && !*end_b;
}

/* Matches exactly, else ignoring case or how a number is spelt. An empty name gives no part. */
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
