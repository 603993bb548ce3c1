#include "eval/screening.h"

#include "base/tasks.h"
#include "eval/correlations.h"
#include "eval/spread.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

enum { ROW_LIMIT = 4000, ROWS_TO_JUDGE = 20 };

static const double telling = 0.99; /* the share of the target that one feature explains */
static const double exact = 0.9999; /* and that a weighted sum of several does */
static const double inflation = 10; /* the usual limit on a variance inflation factor */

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

static const double negligible = 1e-10;

/* A feature's variance inflation factor is its entry on the diagonal of the inverse. */
static void find_collinear(const Dataset *data, const Correlations *found, Strings *names)
{
    for (size_t f = 0; f < found->count; f++) {
        if (correlations_inverse(found, f, f) > inflation) {
            strings_add(names, "%s", data->features[found->features[f]].name);
        }
    }
}

/* Least squares on the standardised features; those with any weight are named if it is exact. */
static void find_joint_leak(const Dataset *data, const Correlations *found, Strings *names)
{
    double *weights = mem_small(found->count + 1, sizeof *weights);
    for (size_t k = 0; k < found->count && found->values[k] > negligible; k++) {
        const double *vector = found->vectors + k * found->count;
        vector_axpy(vector_dot(vector, found->with_target, found->count) / found->values[k], vector,
                    weights, found->count);
    }
    const bool is_exact = vector_dot(weights, found->with_target, found->count) >= exact;
    const double largest = vector_max_abs(weights, found->count);
    for (size_t f = 0; is_exact && f < found->count; f++) {
        if (fabs(weights[f]) >= largest / 50) {
            strings_add(names, "%s", data->features[found->features[f]].name);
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

bool screen_dataset(const Dataset *data, Screening *screening, Job *job, Error *error)
{
    *screening = (Screening){.neighbour_correlation = NAN};
    if (data->rows < ROWS_TO_JUDGE) {
        return true;
    }
    screening->neighbour_correlation = neighbour_correlation(data);
    Dataset *sample = correlations_sample(data, ROW_LIMIT, error);
    bool ok = sample && find_single_leaks(sample, &screening->alone, job, error);
    if (ok && correlations_are_invertible(sample)) {
        Correlations correlations;
        ok = correlations_find(sample, &correlations, &sample->arena, job, error);
        if (ok) {
            find_collinear(data, &correlations, &screening->collinear);
        }
        if (ok && data->class_count == 0 && screening->alone.count == 0) {
            find_joint_leak(data, &correlations, &screening->together);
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
