/* Each way that the least-squares models have of solving, on shapes that call for it. */
#include "support/optimality.h"

#include "base/random.h"
#include "num/best_subset.h"
#include "num/triangular.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

static Pipeline *fit_text(const Dataset *data, Sample train, const char *text)
{
    Spec *spec = toy_spec("%s", text);
    Pipeline *model = toy_fit(&(const Spec *){spec}, 1, (FitRequest){.data = data, .train = train});
    spec_free(spec);
    return model;
}

static void check_optimal(const Dataset *data, const char *name, double alpha, const char *more)
{
    const bool ridge = text_equal(name, "ridge");
    const double share = text_equal(name, "lasso") ? 1 : 0.5;
    const double strength = ridge ? alpha : alpha * (double)data->rows;
    char *text = text_format("%s alpha=%g %s", name, alpha, more);
    Pipeline *model = fit_text(data, dataset_all(data), text);
    assert_int_equal(model->fitted.notes.count, 0);
    assert_optimal(model, data, ridge ? 0 : share * strength,
                   ridge ? strength : (1 - share) * strength, 1e-8);
    pipeline_free(model);
    free(text);
}

static void penalised_fits_are_optimal(void **state)
{
    (void)state;
    static const struct {
        ToyShape shape;
        const char *more;
    } cases[] = {
        {{.rows = 300, .numbers = 12, .levels = 6, .missing = 0.1}, ""},
        {{.rows = 300, .numbers = 5}, "degree=3 scale=none"},
        {{.rows = 40, .numbers = 1}, "degree=30"},
        {{.rows = 20, .numbers = 60, .levels = 4}, "scale=minmax"},
        {{.rows = 30, .numbers = 300}, ""},
        {{.rows = 25, .numbers = 3}, "degree=8"},
    };
    static const char *const names[] = {"ridge", "lasso", "elasticnet"};
    static const double alphas[] = {0.3, 1e-3, 1e-6};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        ToyShape shape = cases[c].shape;
        shape.noise = 1;
        shape.seed = c;
        Toy toy = toy_new(shape);
        for (size_t n = 0; n < COUNT_OF(names); n++) {
            for (size_t a = 0; a < COUNT_OF(alphas); a++) {
                check_optimal(&toy.data, names[n], alphas[a], cases[c].more);
            }
        }
        toy_free(&toy);
    }
}

/* The shortest fit is the limit of ridge's, also where rows repeat with other targets. */
static void least_squares_on_too_many_columns_is_the_shortest(void **state)
{
    (void)state;
    for (size_t c = 0; c < 4; c++) {
        Toy toy = toy_new((ToyShape){.rows = 40, .numbers = c % 2 ? 200 : 50, .noise = 1});
        for (size_t j = 0; c >= 2 && j < toy.data.feature_count; j++) {
            toy.values[j][1] = toy.values[j][0];
        }
        Pipeline *plain = fit_text(&toy.data, dataset_all(&toy.data), "linear");
        Pipeline *ridge = fit_text(&toy.data, dataset_all(&toy.data), "ridge alpha=1e-7");
        assert_optimal(plain, &toy.data, 0, 0, 1e-10);
        for (size_t j = 0; j <= toy.data.feature_count; j++) {
            assert_near(plain->fitted.coefficients[j], ridge->fitted.coefficients[j], 1e-5);
        }
        pipeline_free(plain);
        pipeline_free(ridge);
        toy_free(&toy);
    }
}

static void a_long_path_equals_separate_fits(void **state)
{
    (void)state;
    enum { COUNT = 12 };
    static const ToyShape shapes[] = {{.rows = 200, .numbers = 40, .levels = 5, .noise = 1},
                                      {.rows = 30, .numbers = 150, .noise = 1}};
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        Toy toy = toy_new(shapes[s]);
        Spec *specs[COUNT];
        for (size_t v = 0; v < COUNT; v++) {
            specs[v] = toy_spec("ridge alpha=%g", v ? pow(10, (double)v - 8) : 0);
        }
        const FitRequest request = {.data = &toy.data, .train = {.size = toy.data.rows - 5}};
        Pipeline *path = toy_fit((const Spec *const *)specs, COUNT, request);
        double *found = toy_predict(path, &toy.data, NULL);
        for (size_t v = 0; v < COUNT; v++) {
            Pipeline *model = toy_fit(&(const Spec *){specs[v]}, 1, request);
            double *expected = toy_predict(model, &toy.data, NULL);
            for (size_t i = 0; i < toy.data.rows; i++) {
                assert_near(found[v * toy.data.rows + i], expected[i], 1e-7);
            }
            free(expected);
            pipeline_free(model);
            spec_free(specs[v]);
        }
        free(found);
        pipeline_free(path);
        toy_free(&toy);
    }
}

/* Each training set has its own fills; one lacks the first level, and one a wild value. */
static void folds_are_shared_whatever_the_fills_and_levels(void **state)
{
    (void)state;
    Toy toy =
        toy_new((ToyShape){.rows = 200, .numbers = 4, .levels = 4, .missing = 0.2, .noise = 1});
    for (size_t i = 0; i < toy.data.rows; i++) {
        toy.codes[i] = i == 9 ? 0 : MAX(toy.codes[i], 1);
        toy.values[1][i] += 1e6;
    }
    toy.values[2][10] = 1e12;
    const Scheme scheme = scheme_default(SCHEME_KFOLD);
    Error error;
    Job job = {0};
    Spec *spec = toy_spec("linear");
    SplitPlan *plan = plan_new(&scheme, &toy.data, 0, &job, &error);
    Shared *shared = pipeline_prepare(spec, &toy.data, plan, &job, &error);
    assert_non_null(shared);
    for (size_t s = 0; s < plan_count(plan); s++) {
        Arena arena = {0};
        Split split;
        assert_true(plan_split(plan, s, &arena, &split, &error));
        const FitRequest request = {&toy.data, split.train, .shared = shared, .split = s};
        Pipeline *merged = toy_fit(&(const Spec *){spec}, 1, request);
        Pipeline *direct = fit_text(&toy.data, split.train, "linear");
        bool other_rounding = false; /* shows that the folds were used */
        for (size_t j = 0; j < 7; j++) {
            assert_near(merged->fitted.coefficients[j], direct->fitted.coefficients[j], 1e-8);
            other_rounding |= merged->fitted.coefficients[j] != direct->fitted.coefficients[j];
        }
        assert_true(other_rounding);
        pipeline_free(merged);
        pipeline_free(direct);
        arena_free(&arena);
    }
    shared_free(shared);
    plan_free(plan);
    spec_free(spec);
    toy_free(&toy);
}

enum { MOST_LEFT_OUT = 200 };

static void check_shortcut(const Dataset *data, const char *text)
{
    Spec *spec = toy_spec("%s", text);
    double found[MOST_LEFT_OUT];
    const FitRequest request = {data, dataset_all(data), &(const Spec *){spec},
                                1,    .split = NO_SPLIT, .job = &(Job){0}};
    Error error;
    bool done = false;
    assert_true(pipeline_leave_one_out(&request, &(Output){found, data->rows}, &done, &error) &&
                done);
    for (Row out = 0; out < data->rows; out++) {
        Row rows[MOST_LEFT_OUT];
        for (Row i = 0; i < data->rows; i++) {
            rows[i] = i + (i >= out);
        }
        Pipeline *model = fit_text(data, (Sample){.rows = rows, .size = data->rows - 1}, text);
        double *expected = toy_predict(model, data, NULL);
        assert_near(found[out], expected[out], 1e-7);
        free(expected);
        pipeline_free(model);
    }
    spec_free(spec);
}

/* The table has an outlier, a level with one row, and a column that only one row varies. */
static void leaving_one_out_takes_the_shortcut_and_is_exact(void **state)
{
    (void)state;
    static const char *const texts[] = {"linear",
                                        "linear degree=2",
                                        "ridge alpha=30",
                                        "ridge alpha=3 scale=minmax",
                                        "ridge scale=none",
                                        "lasso",
                                        "lasso alpha=0",
                                        "elasticnet degree=2",
                                        "subset",
                                        "subset k=3 scale=none",
                                        "bayes",
                                        "bayes scale=minmax"};
    Toy toy = toy_new((ToyShape){.rows = 60, .numbers = 4, .levels = 4, .noise = 1});
    for (size_t i = 0; i < toy.data.rows; i++) {
        toy.values[3][i] = i == 7;
        toy.codes[i] = i == 9 ? 0 : MAX(toy.codes[i], 1);
    }
    toy.values[0][3] = 25;
    for (size_t t = 0; t < COUNT_OF(texts); t++) {
        check_shortcut(&toy.data, texts[t]);
    }
    toy_free(&toy);
}

static void the_shortcut_follows_fills_and_lone_levels(void **state)
{
    (void)state;
    static const char *const texts[] = {"linear", "ridge alpha=9", "ridge impute=mean scale=minmax",
                                        "elasticnet impute=mean", "bayes"};
    static const ToyShape shapes[] = {
        {.rows = 50, .numbers = 5, .levels = 3, .missing = 0.2, .noise = 1},
        {.rows = MOST_LEFT_OUT, .numbers = 2, .levels = 45, .missing = 0.05, .noise = 1},
    };
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        Toy toy = toy_new(shapes[s]);
        for (size_t i = 0; i < toy.data.rows; i++) {
            toy.values[1][i] = round(toy.values[1][i]);
        }
        for (size_t t = 0; t < COUNT_OF(texts); t++) {
            check_shortcut(&toy.data, texts[t]);
        }
        toy_free(&toy);
    }
}

enum { SUBSET_COLUMNS = 9, SUBSET_ROWS = 14 };

/* The share of the response's squares that these columns leave. */
static double error_of(Matrix gram, uint32_t members)
{
    size_t columns[SUBSET_COLUMNS + 1];
    size_t count = 0;
    for (size_t j = 0; j <= SUBSET_COLUMNS; j++) {
        columns[count] = j;
        count += j == SUBSET_COLUMNS || (members >> j & 1);
    }
    double cells[(SUBSET_COLUMNS + 1) * (SUBSET_COLUMNS + 1)];
    for (size_t k = 0; k < count * count; k++) {
        cells[k] = matrix_column(gram, columns[k / count])[columns[k % count]];
    }
    const double whole = cells[count * count - 1];
    assert_true(cholesky_factor(matrix_of(cells, count, count), 1e-11, &(Job){0}, &(Error){0}));
    return pow(cells[count * count - 1], 2) / whole;
}

static void the_exact_subset_is_brute_forces(void **state)
{
    (void)state;
    Rng rng = {5};
    for (size_t round = 0; round < 40; round++) {
        Arena arena = {0};
        const Matrix x = matrix_zeroed(&arena, SUBSET_ROWS, SUBSET_COLUMNS + 1);
        const Matrix gram = matrix_zeroed(&arena, x.columns, x.columns);
        for (size_t k = 0; k < x.rows * x.columns; k++) {
            const bool copy = round % 2 && k / x.rows == 4;
            x.at[k] = (copy ? 0 : rng_normal(&rng)) + (k < x.rows ? 0 : x.at[k - x.rows]);
        }
        assert_true(matrix_add_product(PRODUCT_AT_B, 1, x, x, gram, &(Job){0}, &(Error){0}));
        const size_t size = 1 + round % SUBSET_COLUMNS;
        Subsets subsets = {0};
        subsets.wanted[size] = true;
        assert_true(best_subsets(gram, &subsets, &(Job){0}, &(Error){0}));
        double least = 1;
        for (uint32_t members = 0; members < 1U << SUBSET_COLUMNS; members++) {
            if ((size_t)__builtin_popcount(members) == size) {
                least = fmin(least, error_of(gram, members));
            }
        }
        assert_in_range(__builtin_popcount(subsets.members[size]), 1, size);
        assert_near(error_of(gram, subsets.members[size]), least, 1e-10);
        arena_free(&arena);
    }
}

/* The decoy is the best single column, and only a swap gets rid of it. */
static void swaps_undo_a_greedy_mistake(void **state)
{
    (void)state;
    for (size_t columns = 30; columns <= 150; columns += 120) {
        Toy toy = toy_new((ToyShape){.rows = 120, .numbers = columns});
        for (size_t i = 0; i < toy.data.rows; i++) {
            toy.target[i] = toy.values[3][i] + toy.values[6][i];
            toy.values[0][i] = toy.target[i] + 0.9 * toy.values[0][i];
        }
        Pipeline *one = fit_text(&toy.data, dataset_all(&toy.data), "subset k=1");
        Pipeline *two = fit_text(&toy.data, dataset_all(&toy.data), "subset k=2 scale=none");
        assert_true(one->fitted.coefficients[1] != 0);
        assert_near(two->fitted.coefficients[1 + 3], 1, 1e-10);
        assert_near(two->fitted.coefficients[1 + 6], 1, 1e-10);
        pipeline_free(one);
        pipeline_free(two);
        toy_free(&toy);
    }
}

/* Rows come from the model's own assumptions, with more columns than rows too. */
static void bayes_intervals_cover_new_rows(void **state)
{
    (void)state;
    enum { TEST_ROWS = 150, ROUNDS = 12 };
    static const size_t shapes[][2] = {{120, 40}, {100, 130}};
    Rng rng = {8};
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        size_t covered = 0;
        for (size_t round = 0; round < ROUNDS; round++) {
            const size_t rows = TEST_ROWS + shapes[s][0];
            Toy toy = toy_new((ToyShape){.rows = rows, .numbers = shapes[s][1], .seed = round});
            for (size_t i = 0; i < rows; i++) {
                toy.target[i] = 5 * rng_normal(&rng);
            }
            for (size_t j = 0; j < shapes[s][1]; j++) {
                vector_axpy(rng_normal(&rng) / (double)(1 + j % 3), toy.values[j], toy.target,
                            rows);
            }
            Pipeline *model = fit_text(&toy.data, (Sample){.size = shapes[s][0]}, "bayes");
            double low[2 * TEST_ROWS];
            double high[2 * TEST_ROWS];
            double means[2 * TEST_ROWS];
            assert_true(pipeline_predict_bounds(
                model, &toy.data, &(Sample){.size = rows}, &(Output){means, rows},
                (Output[]){{low, rows}, {high, rows}}, &(Job){0}, &(Error){0}));
            for (size_t i = shapes[s][0]; i < rows; i++) {
                covered += low[i] < toy.target[i] && toy.target[i] < high[i];
            }
            pipeline_free(model);
            toy_free(&toy);
        }
        assert_near((double)covered / (ROUNDS * TEST_ROWS), 0.95, 0.025);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(penalised_fits_are_optimal),
        cmocka_unit_test(least_squares_on_too_many_columns_is_the_shortest),
        cmocka_unit_test(a_long_path_equals_separate_fits),
        cmocka_unit_test(folds_are_shared_whatever_the_fills_and_levels),
        cmocka_unit_test(leaving_one_out_takes_the_shortcut_and_is_exact),
        cmocka_unit_test(the_shortcut_follows_fills_and_lone_levels),
        cmocka_unit_test(the_exact_subset_is_brute_forces),
        cmocka_unit_test(swaps_undo_a_greedy_mistake),
        cmocka_unit_test(bayes_intervals_cover_new_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
