/* Sorting, quantiles, vector kernels and eigenvectors, against plain definitions. */
#include "base/random.h"
#include "num/eigen.h"
#include "num/sort.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MOST = 6000 };

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Smooth, few-valued, of every size, or crowded together. */
static size_t draw_values(Rng *rng, double *values)
{
    const size_t count = 1 + rng_below(rng, rng_below(rng, 2) ? 60 : MOST / 3);
    const uint32_t shape = rng_below(rng, 4);
    for (size_t i = 0; i < count; i++) {
        const double u = rng_uniform(rng) - 0.5;
        const double shapes[] = {u, round(4 * u), copysign(exp(1400 * rng_uniform(rng) - 700), u),
                                 1.7e9 + u * 1e-4};
        values[i] = shapes[shape];
    }
    return count;
}

static void sorts_are_stable_and_agree_with_qsort(void **state)
{
    (void)state;
    Rng rng = {1};
    static double values[MOST], expected[MOST];
    static uint32_t order[MOST];
    Error error;
    for (int round = 0; round < 100; round++) {
        const size_t count = draw_values(&rng, values);
        memcpy(expected, values, sizeof values);
        qsort(expected, count, sizeof *expected, compare_doubles);
        assert_true(sort_order(values, count, order, &error));
        for (size_t i = 0; i < count; i++) {
            assert_true(values[order[i]] == expected[i]);
            assert_true(i == 0 || expected[i - 1] < expected[i] || order[i - 1] < order[i]);
        }
        assert_true(sort_doubles(values, count, &error));
        for (size_t i = 0; i < count; i++) {
            assert_true(values[i] == expected[i]);
        }
    }
    double odd[] = {-NAN, INFINITY, 1, -INFINITY};
    assert_true(sort_doubles(odd, 4, &error));
    assert_true(odd[0] == -INFINITY && odd[1] == 1 && odd[2] == INFINITY && isnan(odd[3]));
}

static void selection_agrees_with_sorting(void **state)
{
    (void)state;
    Rng rng = {2};
    static double values[MOST], repeated[MOST];
    static double repeats[MOST];
    for (int round = 0; round < 100; round++) {
        const size_t count = draw_values(&rng, values);
        size_t total = 0;
        for (size_t i = 0; i < count; i++) {
            repeats[i] = 1 + rng_below(&rng, 3);
            for (uint32_t r = 0; r < repeats[i]; r++) {
                repeated[total++] = values[i];
            }
        }
        const double fraction = rng_uniform(&rng);
        const double quantile = select_quantile(repeated, total, fraction);
        qsort(repeated, total, sizeof *repeated, compare_doubles);
        assert_true(quantile == sorted_quantile(repeated, total, fraction));
        assert_true(select_weighted_median(values, repeats, count) ==
                    sorted_quantile(repeated, total, 0.5));
    }
    assert_true(select_quantile((double[]){4, 1, 10, 2}, 4, 0.75) == 5.5);
    assert_true(select_median((double[]){-DBL_MAX, DBL_MAX}, 2) == 0);
    assert_true(isnan(select_median(values, 0)));
}

static void exp_and_log_agree_with_the_library(void **state)
{
    (void)state;
    Rng rng = {3};
    static double x[MOST], powers[MOST], logs[MOST];
    for (size_t i = 0; i < MOST; i++) {
        x[i] = (2 * rng_uniform(&rng) - 1) * (i % 2 ? 707 : 1);
    }
    vector_exp(x, powers, MOST);
    vector_log(powers, logs, MOST);
    for (size_t i = 0; i < MOST; i++) {
        assert_true(fabs(powers[i] - exp(x[i])) <= 2 * DBL_EPSILON * powers[i]);
        assert_true(fabs(logs[i] - log(powers[i])) <= 2 * DBL_EPSILON * fabs(logs[i]));
    }
    double ends[] = {-INFINITY, -800, 0, 800, INFINITY, NAN};
    vector_sigmoid(ends, ends, 6);
    assert_true(ends[0] == 0 && ends[1] == 0 && ends[2] == 0.5 && ends[3] == 1 && ends[4] == 1);
    assert_true(isnan(ends[5]));
    double scores[] = {1000, 1000, -INFINITY};
    vector_softmax(scores, 1, 3);
    assert_true(scores[0] == 0.5 && scores[1] == 0.5 && scores[2] == 0);
}

static void check_eigenvectors(size_t size, size_t rank, size_t wanted)
{
    Rng rng = {size};
    double *matrix = calloc(3 * size * size + size, sizeof *matrix);
    assert_non_null(matrix);
    double *copy = matrix + size * size;
    double *vectors = copy + size * size;
    double *values = vectors + size * size;
    for (size_t k = 0; k < rank; k++) {
        for (size_t i = 0; i < size; i++) {
            values[i] = rng_uniform(&rng) - 0.5;
        }
        for (size_t i = 0; i < size; i++) {
            vector_axpy(values[i], values, matrix + i * size, size);
        }
    }
    memcpy(copy, matrix, size * size * sizeof *copy);
    Job job = {0};
    Error error;
    assert_true(eigen_symmetric(copy, size, wanted, values, vectors, &job, &error));
    for (size_t k = 0; k < wanted; k++) {
        const double *vector = vectors + k * size;
        assert_true(k == 0 || values[k] <= values[k - 1]);
        for (size_t other = 0; other <= k; other++) {
            const double overlap = vector_dot(vector, vectors + other * size, size);
            assert_true(fabs(overlap - (other == k)) < 1e-10);
        }
        for (size_t i = 0; i < size; i++) {
            const double image = vector_dot(matrix + i * size, vector, size);
            assert_true(fabs(image - values[k] * vector[i]) < 1e-11);
        }
    }
    free(matrix);
}

static void eigenvectors_satisfy_their_equation(void **state)
{
    (void)state;
    check_eigenvectors(1, 1, 1);
    check_eigenvectors(2, 2, 2);
    check_eigenvectors(20, 0, 20);
    check_eigenvectors(90, 1, 90);
    check_eigenvectors(33, 50, 4);
    check_eigenvectors(150, 40, 150);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_are_stable_and_agree_with_qsort),
        cmocka_unit_test(selection_agrees_with_sorting),
        cmocka_unit_test(exp_and_log_agree_with_the_library),
        cmocka_unit_test(eigenvectors_satisfy_their_equation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
