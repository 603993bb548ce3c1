#include "eval/screening.h"

#include "base/random.h"
#include "base/tasks.h"
#include "eval/interval.h"

#include "num/eigen.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_LIMIT = 4000, FEATURE_LIMIT = 300, ROWS_TO_JUDGE = 20 };

static const double telling = 0.99; /* the share of the target that one feature explains */
static const double exact = 0.9999; /* and that a weighted sum of several does */
static const double inflation = 10; /* the usual limit on a variance inflation factor */

/* Centres the values and scales them to length 1, with 0 for missing ones. False if constant. */
static bool standardise(double *values, size_t count)
{
    const Spread spread = spread_of(values, count, 1);
    const double length = spread.sd * sqrt((double)spread.count - 1);
    for (size_t i = 0; i < count; i++) {
        values[i] = isnan(values[i]) || !(length > 0) ? 0 : (values[i] - spread.mean) / length;
    }
    return length > 0;
}

static double correlation(double *a, double *b, size_t count)
{
    return standardise(a, count) && standardise(b, count) ? vector_dot(a, b, count) : 0;
}

/* Equal values share their mean rank, and NaN stays. */
static bool rank(const double *values, size_t count, uint32_t *order, double *ranks, Error *error)
{
    if (!sort_order(values, count, order, error)) {
        return false;
    }
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && values[order[end]] == values[order[first]]) {
            end++;
        }
        for (size_t i = first; i < end; i++) {
            ranks[order[i]] = isnan(values[order[i]]) ? NAN : (double)(first + end) / 2;
        }
    }
    return true;
}

/* How well each row's target is predicted by that of the row before it in the feature's order, as
 * a share of the error of a random row. Levels are runs in that order, and a row that starts one
 * has nothing to go by. */
static double explained_by_neighbours(const Dataset *data, const double *keys,
                                      const uint32_t *order, bool levels)
{
    double *shares = mem_small(dataset_width(data), sizeof *shares);
    const double sd = spread_of(data->target, data->rows, 1).sd;
    double chance = 2 * sd * sd;
    for (size_t row = 0; data->class_count > 0 && row < data->rows; row++) {
        shares[(size_t)data->target[row]] += 1 / (double)data->rows;
    }
    chance = data->class_count > 0 ? 1 - vector_dot(shares, shares, data->class_count) : chance;
    free(shares);

    double loss = 0;
    size_t pairs = 0;
    for (size_t i = 1; i < data->rows; i++) {
        if (!levels || keys[order[i]] == keys[order[i - 1]]) {
            const double step = data->target[order[i]] - data->target[order[i - 1]];
            loss += data->class_count > 0 ? (double)(step != 0) : step * step;
            pairs++;
        }
    }
    /* A number that parts the classes perfectly still changes class between them. */
    loss -= !levels && data->class_count > 0 ? (double)data->class_count - 1 : 0;
    return 2 * pairs > data->rows ? 1 - loss / (double)pairs / chance : 0;
}

typedef struct {
    const Dataset *data; /* in random order, so that ties in a feature say nothing */
    bool *tells;
} LeakSearch;

static bool judge_feature(void *context, size_t index, Error *error)
{
    const LeakSearch *search = context;
    const Dataset *data = search->data;
    const Feature *feature = &data->features[index];
    const size_t rows = data->rows;
    Arena arena = {0};
    double *keys = ARENA_ARRAY(&arena, double, rows);
    double *ranks = ARENA_ARRAY(&arena, double, rows);
    double *targets = ARENA_ARRAY(&arena, double, rows);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, rows);
    bool ok = arena_ok(&arena, error);
    for (size_t row = 0; ok && row < rows; row++) {
        keys[row] = feature->values ? feature->values[row] : feature->codes[row];
    }
    ok = ok && rank(data->target, rows, order, targets, error) &&
         rank(keys, rows, order, ranks, error);
    if (ok && feature->values && data->class_count == 0) {
        const double r = correlation(ranks, targets, rows);
        search->tells[index] = r * r >= telling;
    } else if (ok) {
        search->tells[index] =
            explained_by_neighbours(data, keys, order, !feature->values) >= telling;
    }
    arena_free(&arena);
    return ok;
}

static bool find_single_leaks(const Dataset *data, Strings *names, Job *job, Error *error)
{
    LeakSearch search = {data, mem_small(data->feature_count, sizeof(bool))};
    const bool ok = tasks_run(job, data->feature_count, judge_feature, &search, error);
    for (size_t f = 0; ok && f < data->feature_count; f++) {
        if (search.tells[f]) {
            strings_add(names, "%s", data->features[f].name);
        }
    }
    free(search.tells);
    return ok;
}

/* The numeric features' correlations, as eigenvalues and vectors. */
typedef struct {
    size_t count;
    const char **names;
    double *with_target, *values, *vectors;
} Correlations;

static bool correlate(const Dataset *data, Correlations *found, Arena *arena, Job *job,
                      Error *error)
{
    const size_t rows = data->rows;
    const size_t most = data->feature_count;
    double *columns = ARENA_ARRAY(arena, double, most *rows);
    double *target = arena_copy(arena, data->target, rows, sizeof *target);
    double *matrix = ARENA_ARRAY(arena, double, most *most);
    *found = (Correlations){.names = ARENA_ARRAY(arena, const char *, most),
                            .with_target = ARENA_ARRAY(arena, double, most),
                            .values = ARENA_ARRAY(arena, double, most),
                            .vectors = ARENA_ARRAY(arena, double, most *most)};
    if (!arena_ok(arena, error)) {
        return false;
    }
    standardise(target, rows);
    for (size_t f = 0; f < most; f++) {
        double *column = columns + found->count * rows;
        if (data->features[f].values &&
            standardise(memcpy(column, data->features[f].values, rows * sizeof *column), rows)) {
            found->with_target[found->count] = vector_dot(column, target, rows);
            found->names[found->count++] = data->features[f].name;
        }
    }
    const size_t count = found->count;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i; j < count; j++) {
            matrix[i * count + j] = vector_dot(columns + i * rows, columns + j * rows, rows);
        }
    }
    return count == 0 ||
           eigen_symmetric(matrix, count, count, found->values, found->vectors, job, error);
}

static const double negligible = 1e-10;

/* A feature's variance inflation factor is its entry on the diagonal of the inverse. */
static void find_collinear(const Correlations *found, Strings *names)
{
    for (size_t f = 0; f < found->count; f++) {
        double factor = 0;
        for (size_t k = 0; k < found->count; k++) {
            const double part = found->vectors[k * found->count + f];
            factor += part * part / fmax(found->values[k], negligible);
        }
        if (factor > inflation) {
            strings_add(names, "%s", found->names[f]);
        }
    }
}

/* Least squares on the standardised features; those with any weight are named if it is exact. */
static void find_joint_leak(const Correlations *found, Strings *names)
{
    double *weights = mem_small(found->count + 1, sizeof *weights);
    for (size_t k = 0; k < found->count && found->values[k] > negligible; k++) {
        const double *vector = found->vectors + k * found->count;
        vector_axpy(vector_dot(vector, found->with_target, found->count) / found->values[k], vector,
                    weights, found->count);
    }
    const bool is_exact = vector_dot(weights, found->with_target, found->count) >= exact;
    const double largest = vector_largest_size(weights, found->count);
    for (size_t f = 0; is_exact && f < found->count; f++) {
        if (fabs(weights[f]) >= largest / 50) {
            strings_add(names, "%s", found->names[f]);
        }
    }
    free(weights);
}

static double neighbour_correlation(const Dataset *data)
{
    const Spread spread = spread_of(data->target, data->rows, 1);
    double products = 0;
    size_t rises = 0;
    size_t falls = 0;
    for (size_t row = 1; row < data->rows; row++) {
        products += (data->target[row] - spread.mean) / spread.sd *
                    (data->target[row - 1] - spread.mean) / spread.sd;
        rises += data->target[row] > data->target[row - 1];
        falls += data->target[row] < data->target[row - 1];
    }
    const bool sorted_by_target = rises == 0 || falls == 0;
    return data->class_count > 0 || sorted_by_target ? NAN : products / (double)(data->rows - 1);
}

static Dataset *shuffled_sample(const Dataset *data, Error *error)
{
    const size_t size = MIN(data->rows, ROW_LIMIT);
    Row rows[ROW_LIMIT];
    for (size_t i = 0; i < size; i++) {
        rows[i] = (Row)(i * data->rows / size);
    }
    stream_shuffle(&(Stream){0}, rows, size);
    return dataset_subset(data, &(Sample){.rows = rows, .size = size}, error);
}

bool screen_dataset(const Dataset *data, Screening *screening, Job *job, Error *error)
{
    *screening = (Screening){.neighbour_correlation = NAN};
    if (data->rows < ROWS_TO_JUDGE) {
        return true;
    }
    screening->neighbour_correlation = neighbour_correlation(data);
    Dataset *sample = shuffled_sample(data, error);
    bool ok = sample && find_single_leaks(sample, &screening->alone, job, error);
    if (ok && data->feature_count <= MIN(FEATURE_LIMIT, sample->rows / 3)) {
        Correlations correlations;
        ok = correlate(sample, &correlations, &sample->arena, job, error);
        if (ok) {
            find_collinear(&correlations, &screening->collinear);
        }
        if (ok && data->class_count == 0 && screening->alone.count == 0) {
            find_joint_leak(&correlations, &screening->together);
        }
    }
    dataset_free(sample);
    return ok;
}

void screening_free(Screening *screening)
{
    strings_free(&screening->alone);
    strings_free(&screening->together);
    strings_free(&screening->collinear);
}
