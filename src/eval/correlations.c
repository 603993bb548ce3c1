#include "eval/correlations.h"

#include "base/random.h"
#include "eval/spread.h"
#include "num/eigen.h"
#include "num/matrix.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INVERTED_FEATURES = 300, GROUPED_FEATURES = 2000, GROUPING_ROWS = 2000, FEWEST_ROWS = 20 };

/* Correlations from which features are grouped: the plain one, and the partial one, which marks
 * those whose coefficients can cancel. */
static const double near_copy = 0.9, entangled = 0.85;

Dataset *correlations_sample(const Dataset *data, size_t most, Error *error)
{
    const size_t size = MIN(data->rows, most);
    Row *rows = mem_small(size, sizeof *rows);
    for (size_t i = 0; i < size; i++) {
        rows[i] = (Row)(i * data->rows / size);
    }
    rng_shuffle(&(Rng){0}, rows, size);
    Dataset *sample = dataset_subset(data, &(Sample){.rows = rows, .size = size}, error);
    free(rows);
    return sample;
}

bool standardise(double *values, size_t count)
{
    const Spread spread = spread_of(values, count, 1);
    const double length = spread.sd * sqrt((double)spread.count - 1);
    for (size_t i = 0; i < count; i++) {
        values[i] = isnan(values[i]) || !(length > 0) ? 0 : (values[i] - spread.mean) / length;
    }
    return length > 0;
}

bool correlations_are_invertible(const Dataset *data)
{
    return data->feature_count <= MIN(INVERTED_FEATURES, data->rows / 3);
}

bool correlations_find(const Dataset *data, Correlations *found, Arena *arena, Job *job,
                       Error *error)
{
    const size_t rows = data->rows;
    const size_t most = data->feature_count;
    double *columns = ARENA_ARRAY(arena, double, most *rows);
    double *target = arena_copy(arena, data->target, rows, sizeof *target);
    *found = (Correlations){.features = ARENA_ARRAY(arena, size_t, most),
                            .with_target = ARENA_ARRAY(arena, double, most),
                            .matrix = ARENA_ZEROED(arena, double, most *most)};
    if (!arena_ok(arena, error)) {
        return false;
    }
    standardise(target, rows);
    for (size_t f = 0; f < most; f++) {
        double *column = columns + found->count * rows;
        if (data->features[f].values &&
            standardise(memcpy(column, data->features[f].values, rows * sizeof *column), rows)) {
            found->with_target[found->count] = vector_dot(column, target, rows);
            found->features[found->count++] = f;
        }
    }
    const size_t count = found->count;
    const Matrix matrix = matrix_of(found->matrix, count, count);
    Job idle = JOB_PART(job, 0);
    if (count == 0) {
        return true;
    }
    if (!matrix_add_square(PRODUCT_AT_B, 1, matrix_of(columns, rows, count), matrix, &idle,
                           error) ||
        !matrix_mirror(matrix, &idle, error)) {
        return false;
    }
    if (!correlations_are_invertible(data)) {
        return true;
    }
    double *copy = arena_copy(arena, found->matrix, count * count, sizeof *copy);
    found->values = ARENA_ARRAY(arena, double, count);
    found->vectors = ARENA_ARRAY(arena, double, count *count);
    return arena_ok(arena, error) &&
           eigen_symmetric(copy, count, count, found->values, found->vectors, &idle, error);
}

double correlations_inverse(const Correlations *found, size_t i, size_t j)
{
    double sum = 0;
    for (size_t k = 0; k < found->count; k++) {
        const double *vector = found->vectors + k * found->count;
        sum += vector[i] * vector[j] / fmax(found->values[k], 1e-10);
    }
    return sum;
}

static void merge(size_t *groups, size_t count, size_t a, size_t b)
{
    for (size_t i = 0, old = groups[b], kept = groups[a]; i < count; i++) {
        groups[i] = groups[i] == old ? kept : groups[i];
    }
}

/* A near copy must be one of its group's first member, or a spectrum would be one long chain. */
static void find_groups(const Correlations *found, size_t *groups)
{
    const size_t count = found->count;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (first < i &&
               !(groups[first] == first && fabs(found->matrix[i * count + first]) >= near_copy)) {
            first++;
        }
        groups[i] = first;
    }
    double *inflation = mem_small(count, sizeof *inflation);
    for (size_t i = 0; found->values && i < count; i++) {
        inflation[i] = correlations_inverse(found, i, i);
        for (size_t j = 0; j < i; j++) {
            if (groups[i] != groups[j] && fabs(correlations_inverse(found, i, j)) >=
                                              entangled * sqrt(inflation[i] * inflation[j])) {
                merge(groups, count, j, i);
            }
        }
    }
    free(inflation);
}

bool correlations_group(const Dataset *data, size_t *leaders, Job *job, Error *error)
{
    for (size_t f = 0; f < data->feature_count; f++) {
        leaders[f] = f;
    }
    if (data->rows < FEWEST_ROWS || data->feature_count > GROUPED_FEATURES) {
        return true;
    }
    Dataset *sample = correlations_sample(data, GROUPING_ROWS, error);
    Correlations found = {0};
    const bool ok = sample && correlations_find(sample, &found, &sample->arena, job, error);
    if (ok && found.count > 1) {
        size_t *groups = mem_small(found.count, sizeof *groups);
        find_groups(&found, groups);
        for (size_t i = 0; i < found.count; i++) {
            size_t leader = groups[i];
            for (size_t j = 0; j < found.count; j++) {
                const bool closer = fabs(found.with_target[j]) > fabs(found.with_target[leader]);
                leader = groups[j] == groups[i] && closer ? j : leader;
            }
            leaders[found.features[i]] = found.features[leader];
        }
        free(groups);
    }
    dataset_free(sample);
    return ok;
}
