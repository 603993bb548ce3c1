#include "data/profile.h"

#include "data/distinct.h"
#include "num/sort.h"

#include <stdlib.h>

enum { BLOCK_ROWS = 1024, MOST_CROSS_CELLS = 1 << 22 };

/* Up to BLOCK_ROWS values from the sample's row `first` on, side by side for vector loops. */
static const double *block_values(const double *values, const Sample *rows, size_t first,
                                  size_t count, double *room)
{
    if (!rows->rows) {
        return values + first;
    }
    for (size_t i = 0; i < count; i++) {
        room[i] = values[rows->rows[first + i]];
    }
    return room;
}

/* Until the end, `mean` holds the sum of the values times `weight`, which cannot overflow. */
VECTORISED static void extend(ColumnSummary *extent, const double *values, size_t count,
                              double weight)
{
    double sum = 0, known = 0, min = extent->min, max = extent->max;
#pragma omp simd reduction(+ : sum, known) reduction(min : min) reduction(max : max)
    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        const bool present = !isnan(value);
        sum += (present ? value : 0) * weight;
        known += present ? 1.0 : 0.0;
        min = RUNNING_MIN(value, min);
        max = RUNNING_MAX(value, max);
    }
    *extent = (ColumnSummary){extent->count + (size_t)known, 0, extent->mean + sum, min, max};
}

ColumnSummary profile_summary(const Column *column, const Sample *rows)
{
    ColumnSummary extent = {.min = INFINITY, .max = -INFINITY};
    const double weight = ldexp(1, -1 - ilogb((double)rows->size + 1));
    for (size_t first = 0; column->values && first < rows->size; first += BLOCK_ROWS) {
        double room[BLOCK_ROWS];
        const size_t count = MIN(BLOCK_ROWS, rows->size - first);
        extend(&extent, block_values(column->values, rows, first, count, room), count, weight);
    }
    for (size_t i = 0; column->codes && i < rows->size; i++) {
        extent.count += column->codes[sample_row(rows, i)] >= 0;
    }
    extent.missing = rows->size - extent.count;
    if (column->values && extent.count > 0) {
        const double mean = extent.mean / ((double)extent.count * weight);
        extent.mean = fmin(fmax(mean, extent.min), extent.max);
    } else {
        extent.mean = extent.min = extent.max = NAN;
    }
    return extent;
}

/* Puts a column's values between -1 and 1, so that their squares neither overflow nor vanish. */
typedef struct {
    double centre, scale;
} Frame;

static Frame frame_of(const ColumnSummary *extent)
{
    const double reach = fmax(extent->max - extent->mean, extent->mean - extent->min);
    return (Frame){extent->mean, reach > 1e-300 ? 1 / reach : 1};
}

/* Sums over the rows that have both x and y. */
typedef struct {
    double count, x, y, xx, yy, xy;
} PairSums;

VECTORISED static void add_moments(PairSums *sums, const double *xs, Frame x_frame,
                                   const double *ys, Frame y_frame, size_t count)
{
    double n = 0, sx = 0, sy = 0, xx = 0, yy = 0, xy = 0;
#pragma omp simd reduction(+ : n, sx, sy, xx, yy, xy)
    for (size_t i = 0; i < count; i++) {
        const bool both = !isunordered(xs[i], ys[i]);
        const double x = ((both ? xs[i] : x_frame.centre) - x_frame.centre) * x_frame.scale;
        const double y = ((both ? ys[i] : y_frame.centre) - y_frame.centre) * y_frame.scale;
        n += both ? 1.0 : 0.0;
        sx += x;
        sy += y;
        xx += x * x;
        yy += y * y;
        xy += x * y;
    }
    *sums = (PairSums){sums->count + n, sums->x + sx,  sums->y + sy,
                       sums->xx + xx,   sums->yy + yy, sums->xy + xy};
}

/* With xx, yy and xy taken about the means. */
static PairSums moments(const double *xs, Frame x_frame, const double *ys, Frame y_frame,
                        const Sample *rows)
{
    PairSums sums = {0};
    for (size_t first = 0; first < rows->size; first += BLOCK_ROWS) {
        double x_room[BLOCK_ROWS], y_room[BLOCK_ROWS];
        const size_t count = MIN(BLOCK_ROWS, rows->size - first);
        add_moments(&sums, block_values(xs, rows, first, count, x_room), x_frame,
                    block_values(ys, rows, first, count, y_room), y_frame, count);
    }
    sums.xx -= sums.x * sums.x / sums.count;
    sums.yy -= sums.y * sums.y / sums.count;
    sums.xy -= sums.x * sums.y / sums.count;
    return sums;
}

double profile_sd(const Column *column, const Sample *rows, const ColumnSummary *extent)
{
    if (!column->values || extent->count < 2) {
        return NAN;
    }
    const Frame frame = frame_of(extent);
    const PairSums sums = moments(column->values, frame, column->values, frame, rows);
    return sqrt(fmax(sums.xx, 0) / (sums.count - 1)) / frame.scale;
}

static int commonest_first(const void *left, const void *right)
{
    const LevelCount *a = left, *b = right;
    if (a->count != b->count) {
        return a->count > b->count ? -1 : 1;
    }
    return (a->code > b->code) - (a->code < b->code);
}

LevelCount *profile_levels(const Column *column, const Sample *rows, size_t *count, Error *error)
{
    LevelCount *levels = mem_zeroed(column->level_count, sizeof *levels, error);
    if (!levels) {
        return NULL;
    }
    for (size_t i = 0; i < rows->size; i++) {
        const int32_t code = column->codes[sample_row(rows, i)];
        if (code >= 0) {
            levels[code].count++;
        }
    }
    *count = 0;
    bool sorted = true; /* as it is for identifiers, which have the most levels */
    for (size_t code = 0; code < column->level_count; code++) {
        if (levels[code].count > 0) {
            sorted &= *count == 0 || levels[*count - 1].count >= levels[code].count;
            levels[(*count)++] = (LevelCount){(int32_t)code, levels[code].count};
        }
    }
    if (!sorted) {
        qsort(levels, *count, sizeof *levels, commonest_first);
    }
    return levels;
}

bool profile_histogram(const Column *column, const Sample *rows, double *counts, size_t bins,
                       Error *error)
{
    memset(counts, 0, bins * sizeof *counts);
    if (column->codes) {
        size_t count = 0;
        LevelCount *levels = profile_levels(column, rows, &count, error);
        if (!levels) {
            return false;
        }
        for (size_t bin = 0; bin < MIN(bins, count); bin++) {
            counts[bin] = (double)levels[bin].count;
        }
        free(levels);
        return true;
    }
    const ColumnSummary extent = profile_summary(column, rows);
    const double half_range = extent.max / 2 - extent.min / 2;
    const double scale = half_range > 1e-300 ? (double)bins / half_range : 0;
    for (size_t i = 0; bins > 0 && i < rows->size; i++) {
        const double place = (column->values[sample_row(rows, i)] / 2 - extent.min / 2) * scale;
        if (!isnan(place)) {
            counts[MIN((size_t)(int64_t)place, bins - 1)]++;
        }
    }
    return true;
}

bool profile_target(const Column *target, Task task, const Sample *rows, Arena *arena,
                    ProfiledTarget *outcome, Error *error)
{
    *outcome = (ProfiledTarget){.rows = *rows};
    if (task == TASK_REGRESSION) {
        outcome->values = target->values;
        outcome->extent = profile_summary(target, rows);
        return true;
    }
    Distinct classes;
    if (!distinct_values(target, rows, CLASS_LIMIT, arena, &classes, error)) {
        return false;
    }
    if (classes.count <= CLASS_LIMIT) {
        outcome->classes = classes.codes;
        outcome->class_count = classes.count;
    }
    return true;
}

static double correlation(const Column *column, const ProfiledTarget *outcome)
{
    const ColumnSummary extent = profile_summary(column, &outcome->rows);
    const PairSums sums = moments(column->values, frame_of(&extent), outcome->values,
                                  frame_of(&outcome->extent), &outcome->rows);
    if (!(sums.count > 2 && sums.xx > 0 && sums.yy > 0)) {
        return NAN;
    }
    return fmax(-1, fmin(1, sums.xy / sqrt(sums.xx * sums.yy)));
}

/* The root of 1 - (variance within levels) / (variance overall), each with its own degrees of
 * freedom. The levels are `codes`, by row of the table, or else the outcome's classes. */
static bool correlation_ratio(const double *values, const ColumnSummary *extent,
                              const int32_t *codes, size_t level_count,
                              const ProfiledTarget *outcome, double *ratio, Error *error)
{
    const Frame frame = frame_of(extent);
    struct {
        double count, sum;
    } *levels = mem_zeroed(level_count, sizeof *levels, error), all = {0};
    if (!levels) {
        return false;
    }
    double squares = 0, explained = 0, occupied = 0;
    for (size_t i = 0; i < outcome->rows.size; i++) {
        const size_t row = sample_row(&outcome->rows, i);
        const int32_t code = codes ? codes[row] : outcome->classes[i];
        const double value = (values[row] - frame.centre) * frame.scale;
        if (code >= 0 && !isnan(value)) {
            levels[code].count++;
            levels[code].sum += value;
            squares += value * value;
        }
    }
    for (size_t code = 0; code < level_count; code++) {
        if (levels[code].count > 0) {
            explained += levels[code].sum * levels[code].sum / levels[code].count;
            all.count += levels[code].count;
            all.sum += levels[code].sum;
            occupied++;
        }
    }
    free(levels);
    const double total = squares - all.sum * all.sum / all.count;
    if (occupied > 1 && all.count > occupied && total > 0) {
        const double within = fmax(squares - explained, 0) / (all.count - occupied);
        *ratio = sqrt(fmax(0, 1 - within / (total / (all.count - 1))));
    }
    return true;
}

static double count_occupied(const double *counts, size_t size)
{
    double occupied = 0;
    for (size_t i = 0; i < size; i++) {
        occupied += counts[i] > 0;
    }
    return occupied;
}

/* With Bergsma's (2013) correction for bias. */
static bool cramers_v(const Column *column, const ProfiledTarget *outcome, double *v, Error *error)
{
    const size_t height = column->level_count, width = outcome->class_count;
    if (height * width > MOST_CROSS_CELLS) {
        return true;
    }
    double *cells = mem_zeroed(height * width + height + width, sizeof *cells, error);
    if (!cells) {
        return false;
    }
    double *by_level = cells + height * width, *by_class = by_level + height;
    double count = 0, phi2 = -1;
    for (size_t i = 0; i < outcome->rows.size; i++) {
        const int32_t level = column->codes[sample_row(&outcome->rows, i)], k = outcome->classes[i];
        if (level >= 0 && k >= 0) {
            cells[(size_t)level * width + (size_t)k]++;
            by_level[level]++;
            by_class[k]++;
            count++;
        }
    }
    for (size_t cell = 0; cell < height * width; cell++) {
        if (cells[cell] > 0) {
            phi2 += cells[cell] * cells[cell] / (by_level[cell / width] * by_class[cell % width]);
        }
    }
    const double r = count_occupied(by_level, height) - 1, c = count_occupied(by_class, width) - 1;
    free(cells);
    const double most = fmin(r - r * r / (count - 1), c - c * c / (count - 1));
    if (r > 0 && c > 0 && most > 0) {
        *v = fmin(1, sqrt(fmax(0, phi2 - r * c / (count - 1)) / most));
    }
    return true;
}

bool profile_association(const Column *column, const ProfiledTarget *outcome,
                         Association *association, Error *error)
{
    *association = (Association){.value = NAN, .has_sign = column->values && outcome->values};
    const bool by_levels = column->codes && column->type == COLUMN_CATEGORY;
    if (column->values && outcome->values) {
        association->value = correlation(column, outcome);
    } else if (column->values && outcome->classes) {
        const ColumnSummary extent = profile_summary(column, &outcome->rows);
        return correlation_ratio(column->values, &extent, NULL, outcome->class_count, outcome,
                                 &association->value, error);
    } else if (by_levels && outcome->values) {
        return correlation_ratio(outcome->values, &outcome->extent, column->codes,
                                 column->level_count, outcome, &association->value, error);
    } else if (by_levels && outcome->classes) {
        return cramers_v(column, outcome, &association->value, error);
    }
    return true;
}

bool profile_quantiles(const Column *column, const Sample *rows, const double *fractions,
                       size_t count, double *quantiles, Error *error)
{
    double *values = mem_array(rows->size, sizeof *values, error);
    if (!values) {
        return false;
    }
    size_t known = 0;
    for (size_t i = 0; i < rows->size; i++) {
        values[known] = column->values[sample_row(rows, i)];
        known += isnan(values[known]) == 0;
    }
    for (size_t q = 0; q < count; q++) {
        quantiles[q] = select_quantile(values, known, fractions[q]);
    }
    free(values);
    return true;
}
