/* The neighbour search, and knn's leave-one-out, against the plain ways. */
#include "support/toy.h"

#include "base/random.h"
#include "model/knn/neighbours.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS = 1500 };

typedef enum { SPREAD, FEW_VALUES, FAR_CLUSTERS, OUTLIERS, SHAPE_COUNT } Shape;

/* Multiples of a power of two, so that near distances are exact in any order of summing. */
static double draw(Shape shape, Rng *rng)
{
    const double value = round(rng_normal(rng) * 1024) / 1024;
    switch (shape) {
    case FEW_VALUES:
        return rng_below(rng, 3);
    case FAR_CLUSTERS:
        return (rng_below(rng, 2) ? 1 : -1) + value * 0x1p-14;
    case OUTLIERS:
        return rng_below(rng, 300) ? value : 1e4;
    default:
        return value;
    }
}

static void expect_nearest(const NeighbourIndex *index, const double *query, const Neighbour *found)
{
    double distances[POINTS] = {0};
    uint32_t order[POINTS];
    for (size_t i = 0; i < POINTS; i++) {
        for (size_t c = 0; c < index->columns; c++) {
            const double gap = query[c] - index->points[i * index->columns + c];
            distances[i] += gap * gap;
        }
    }
    for (size_t i = 0; i < POINTS; i++) {
        distances[i] = (double)neighbour_sort_key((Neighbour){distances[i]});
    }
    Error error;
    assert_true(sort_order(distances, POINTS, order, &error));
    for (size_t rank = 0; rank < index->wanted; rank++) {
        assert_int_equal(found[rank].point, order[rank]);
    }
}

static void search_equals_measuring_every_point(void **state)
{
    (void)state;
    static const size_t sizes[][2] = {{1, 1}, {2, 7}, {3, 300}, {19, 15}, {5, POINTS}, {70, 25}};
    for (size_t trial = 0; trial < SHAPE_COUNT * COUNT_OF(sizes); trial++) {
        const size_t columns = sizes[trial / SHAPE_COUNT][0];
        const size_t wanted = sizes[trial / SHAPE_COUNT][1];
        Arena arena = {0};
        Rng rng = {trial};
        double *values = ARENA_ARRAY(&arena, double, (POINTS + QUERY_BLOCK) * columns);
        for (size_t i = 0; i < (POINTS + QUERY_BLOCK) * columns; i++) {
            values[i] = draw((Shape)(trial % SHAPE_COUNT), &rng);
        }
        values[POINTS * columns] = 1e200;
        const double *queries[QUERY_BLOCK];
        for (size_t q = 0; q < QUERY_BLOCK; q++) {
            queries[q] = values + (q % 4 == 1 ? q : POINTS + q) * columns;
        }
        NeighbourIndex index = {POINTS, columns, values, wanted};
        Neighbour *found = ARENA_ARRAY(&arena, Neighbour, (QUERY_BLOCK * wanted));
        Error error;
        assert_true(neighbours_build(&index, &arena, &(Job){0}, &error));
        assert_true(neighbours_find(&index, queries, QUERY_BLOCK, found, &(Job){0}, &error));
        for (size_t q = 0; q < QUERY_BLOCK; q++) {
            expect_nearest(&index, queries[q], found + q * wanted);
        }
        arena_free(&arena);
    }
}

static void scaling_breaks_no_tie(void **state)
{
    (void)state;
    enum { ROWS = 81 };
    Toy toy = toy_new((ToyShape){.rows = ROWS, .numbers = 1});
    Row evens[ROWS / 2 + 1];
    for (Row row = 0; row < ROWS; row++) {
        toy.values[0][row] = 0.1 * row;
        toy.target[row] = row;
        evens[row / 2] = row / 2 * 2;
    }
    Spec *spec = toy_spec("knn n_neighbors=1");
    Pipeline *model =
        toy_fit((const Spec *[]){spec}, 1, (FitRequest){&toy.data, {evens, NULL, COUNT_OF(evens)}});
    double *predictions = toy_predict(model, &toy.data, NULL);
    for (size_t row = 1; row < ROWS; row += 2) {
        assert_near(predictions[row], (double)row - 1, 0);
    }
    free(predictions);
    pipeline_free(model);
    spec_free(spec);
    toy_free(&toy);
}

static void leaving_one_out_survives_ties_gaps_and_outliers(void **state)
{
    (void)state;
    enum { ROWS = 90, VARIANTS = 3 };
    static const char *const scales[] = {"standard", "minmax", "none"};
    Toy toy = toy_new((ToyShape){.rows = ROWS, .numbers = 5, .levels = 6, .noise = 1});
    for (size_t row = 0; row < ROWS; row++) {
        toy.values[0][row] = row % 3 == 1 ? NAN : round(toy.values[0][row] * 3);
        toy.values[1][row] = row == 4 ? 40 : round(toy.values[1][row] / 2);
        toy.values[2][row] = row == 9;
        toy.values[3][row] = row % 7 < 5 ? NAN : toy.values[3][row];
        toy.values[4][row] = row == 20 ? 3 : NAN;
        toy.codes[row] = row == 17 ? 5 : toy.codes[row] % 2;
    }
    toy.features[0].has_missing = toy.features[3].has_missing = toy.features[4].has_missing = true;
    for (size_t trial = 0; trial < 4 * COUNT_OF(scales); trial++) {
        Spec *own[VARIANTS];
        for (size_t v = 0; v < VARIANTS; v++) {
            own[v] = toy_spec("knn n_neighbors=%zu weights=%s impute=%s scale=%s", 1 + 3 * v,
                              trial % 2 ? "distance" : "uniform", trial / 2 % 2 ? "mean" : "median",
                              scales[trial / 4]);
        }
        const Spec *const *specs = (const Spec *const *)own;
        double found[VARIANTS * ROWS];
        FitRequest request = {&toy.data, {.size = ROWS}, specs, VARIANTS, .job = &(Job){0}};
        bool done;
        Error error;
        assert_true(pipeline_leave_one_out(&request, &(Output){found, ROWS}, &done, &error) &&
                    done);
        for (Row out = 0; out < ROWS; out++) {
            Row rows[ROWS - 1];
            for (Row i = 0; i < ROWS - 1; i++) {
                rows[i] = i + (i >= out);
            }
            request.train = (Sample){rows, NULL, ROWS - 1};
            Pipeline *model = toy_fit(specs, VARIANTS, request);
            double *expected = toy_predict(model, &toy.data, NULL);
            for (size_t v = 0; v < VARIANTS; v++) {
                assert_near(found[v * ROWS + out], expected[v * ROWS + out], 1e-10);
            }
            free(expected);
            pipeline_free(model);
        }
        for (size_t v = 0; v < VARIANTS; v++) {
            spec_free(own[v]);
        }
    }
    toy_free(&toy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(search_equals_measuring_every_point),
        cmocka_unit_test(scaling_breaks_no_tie),
        cmocka_unit_test(leaving_one_out_survives_ties_gaps_and_outliers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
