/* The design that each step of preprocessing makes, and splits inside a fit. */
#include "support/toy.h"

#include "model/inner_split.h"
#include "model/prep/prep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena arena;
    Design design;
    Job job;
} Learned;

static const Design *learn(Learned *learned, const Dataset *data, Sample sample, const char *text)
{
    arena_free(&learned->arena);
    Spec *spec = toy_spec("%s", text);
    const PrepRequest request = {
        .data = data, .sample = sample, .spec = spec, .job = &learned->job};
    Error error;
    assert_true(prep_learn(&request, &learned->arena, &learned->arena, &learned->design, &error));
    spec_free(spec);
    return &learned->design;
}

static void expect_names(const Design *design, size_t first, const char *expected)
{
    Text names = {0};
    for (size_t c = first; c < design->columns; c++) {
        text_add(&names, "%s", c > first ? " " : "");
        design_name_column(design, c, &names);
    }
    assert_string_equal(text_chars(&names), expected);
    text_free(&names);
}

/* At any row of the dataset, trained on or not. */
static double cell(const Design *design, Row row, size_t column)
{
    const Design one = prep_design(design->prep, design->data, &(Sample){&row, NULL, 1}, NULL);
    double value;
    design_read_column(&one, column, 0, 1, &value);
    return value;
}

static void fills_honour_counts(void **state)
{
    (void)state;
    Toy toy = toy_new((ToyShape){.rows = 5, .numbers = 1, .missing = 1});
    memcpy(toy.values[0], (double[]){1, 2, 9, NAN, 1000}, 5 * sizeof(double));
    const Sample sample = {.counts = (uint32_t[]){1, 1, 2, 5}, .size = 4};
    Learned it = {0};
    assert_near(cell(learn(&it, &toy.data, sample, "knn scale=none"), 3, 0), 5.5, 0);
    assert_near(cell(learn(&it, &toy.data, sample, "tree impute=mean"), 3, 0), 5.25, 1e-15);
    assert_near(cell(learn(&it, &toy.data, sample, "knn scale=minmax"), 4, 0), 999.0 / 8, 0);
    arena_free(&it.arena);
    toy_free(&toy);
}

static void missing_is_a_level_and_unseen_is_a_typical_one(void **state)
{
    (void)state;
    Toy toy = toy_new((ToyShape){.rows = 5, .levels = 3, .missing = 1});
    memcpy(toy.codes, (int32_t[]){2, CODE_MISSING, 0, 1, CODE_UNSEEN}, 5 * sizeof(int32_t));
    const Sample sample = {.size = 3};
    Learned it = {0};
    const Design *design = learn(&it, &toy.data, sample, "ridge");
    expect_names(design, 0, "x000=level000 x000=level002 x000=(missing)");
    for (Row row = 0; row < 5; row++) {
        for (size_t c = 0; c < 3; c++) {
            assert_near(cell(design, row, c), row < 3 ? c == (row + 1) % 3 : 1.0 / 3, 1e-15);
        }
    }
    expect_names(learn(&it, &toy.data, sample, "linear"), 0, "x000=level002 x000=(missing)");
    design = learn(&it, &toy.data, sample, "tree");
    assert_int_equal(design_column(design, 0)->level_count, 3);
    assert_near(cell(design, 1, 0), 2, 0);
    assert_near(cell(design, 3, 0), -1, 0);
    arena_free(&it.arena);
    toy_free(&toy);
}

static void rare_levels_are_pooled(void **state)
{
    (void)state;
    Toy toy = toy_new((ToyShape){.rows = 63, .levels = 61});
    for (int32_t row = 0; row < 63; row++) {
        toy.codes[row] = row < 60 ? row : row - 2;
    }
    Learned it = {0};
    const Design *design = learn(&it, &toy.data, (Sample){.size = 62}, "ridge");
    expect_names(design, 47, "x000=level047 x000=level058 x000=level059 x000=(other)");
    assert_near(cell(design, 48, 50), 1, 0);
    assert_near(cell(design, 62, 50), 1, 0);
    arena_free(&it.arena);
    toy_free(&toy);
}

static void products_come_in_order(void **state)
{
    (void)state;
    Toy toy = toy_new((ToyShape){.rows = 20, .numbers = 2, .levels = 1});
    const Sample all = dataset_all(&toy.data);
    Learned it = {0};
    expect_names(learn(&it, &toy.data, all, "ridge degree=3 interactions=no"), 3,
                 "x000^2 x001^2 x000^3 x001^3");
    const Design *design = learn(&it, &toy.data, all, "ridge degree=3 scale=none");
    expect_names(design, 3, "x000^2 x000*x001 x001^2 x000^3 x000^2*x001 x000*x001^2 x001^3");
    assert_near(cell(design, 7, 8), toy.values[0][7] * pow(toy.values[1][7], 2), 1e-13);
    arena_free(&it.arena);
    toy_free(&toy);
}

static void squares_of_timestamps_keep_their_curve(void **state)
{
    (void)state;
    Toy toy = toy_new((ToyShape){.rows = 3, .numbers = 1});
    memcpy(toy.values[0], (double[]){1.7e9 - 1, 1.7e9, 1.7e9 + 1}, 3 * sizeof(double));
    Learned it = {0};
    const Design *design = learn(&it, &toy.data, dataset_all(&toy.data), "ridge degree=2");
    const double bend = cell(design, 0, 1) - 2 * cell(design, 1, 1) + cell(design, 2, 1);
    assert_near(bend * design_column(design, 1)->scale, 2, 1e-4);
    arena_free(&it.arena);
    toy_free(&toy);
}

static void scales_survive_any_magnitude(void **state)
{
    (void)state;
    static const double units[][2] = {{1, 0}, {1e300, 0}, {1e-300, 0}, {1, 1e15}, {0x1p-50, 1}};
    Toy toy = toy_new((ToyShape){.rows = 4, .numbers = 1});
    Learned it = {0};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (size_t row = 0; row < 4; row++) {
            toy.values[0][row] = units[i][1] + units[i][0] * (row % 2 ? 3 : 1);
        }
        assert_near(cell(learn(&it, &toy.data, dataset_all(&toy.data), "knn"), 0, 0), -1, 1e-15);
    }
    memcpy(toy.values[0], (double[]){0.3, 0.3, 0.1 + 0.2, 0.4}, 4 * sizeof(double));
    for (size_t size = 2; size <= 3; size++) {
        assert_near(cell(learn(&it, &toy.data, (Sample){.size = size}, "knn"), 3, 0), 0.1, 1e-15);
    }
    arena_free(&it.arena);
    toy_free(&toy);
}

static void copies_stay_near_their_rows(void **state)
{
    (void)state;
    enum { ROWS = 1000 };
    Toy toy = toy_new((ToyShape){.rows = ROWS, .numbers = 2, .levels = 3});
    Learned it = {0};
    const Design *design =
        learn(&it, &toy.data, dataset_all(&toy.data), "tree augment=2 jitter=0.5");
    assert_int_equal(design->sample.size, 3 * ROWS);
    double squares = 0;
    for (Row row = 0; row < 3 * ROWS; row++) {
        assert_int_equal(design->data->groups[row], row % ROWS);
        assert_near(design->data->target[row], toy.target[row % ROWS], 0);
        assert_near(cell(design, row, 2), toy.codes[row % ROWS], 0);
        const double gap = cell(design, row, 1) - toy.values[1][row % ROWS];
        assert_true((gap == 0) == (row < ROWS));
        squares += gap * gap;
    }
    assert_near(sqrt(squares / (2 * ROWS)), 0.5 * 2, 0.07); /* the column's sd is 2 */
    arena_free(&it.arena);
    toy_free(&toy);
}

static void multiplying_equals_reading(void **state)
{
    (void)state;
    enum { ROWS = 7000, VECTORS = 3, MOST = 40 };
    Toy toy = toy_new((ToyShape){.rows = ROWS, .numbers = 6, .levels = 5});
    toy.values[5][9] = NAN;
    toy.features[5].has_missing = true;
    Row *rows = mem_small(ROWS, sizeof *rows);
    double *out = mem_small((size_t)VECTORS * ROWS, sizeof *out);
    double weights[VECTORS * MOST];
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        weights[i] = sin((double)i);
    }
    Learned it = {0};
    Error error;
    for (size_t trial = 0; trial < 12; trial++) {
        const Row step = (Row[]){1, 3, 9}[trial % 3];
        const size_t vectors = trial % 2 ? 1 : VECTORS;
        for (Row i = 0; i < ROWS / step; i++) {
            rows[i] = i * step;
        }
        const Design *design = learn(&it, &toy.data, (Sample){rows, NULL, ROWS / step},
                                     trial < 6 ? "ridge degree=2" : "ridge pca=4");
        assert_true(design_multiply(design, weights, vectors, out, ROWS, &error));
        for (size_t i = 0; i < design->sample.size; i += 3) {
            const double *own = weights + (vectors - 1) * (design->columns + 1);
            double values[MOST];
            design_read_rows(design, i, 1, values);
            double sum = own[0];
            for (size_t c = 0; c < design->columns; c++) {
                sum += own[1 + c] * values[c];
            }
            assert_near(out[(vectors - 1) * ROWS + i], sum, 1e-11);
        }
    }
    free(out);
    free(rows);
    arena_free(&it.arena);
    toy_free(&toy);
}

static void coefficients_are_in_own_units(void **state)
{
    (void)state;
    static const char *const specs[] = {"ridge", "ridge scale=minmax", "ridge pca=2",
                                        "svm kernel=linear scale=none"};
    Toy toy = toy_new((ToyShape){.rows = 30, .numbers = 3, .noise = 1});
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        Spec *spec = toy_spec("%s", specs[i]);
        Pipeline *model = toy_fit((const Spec *[]){spec}, 1, (FitRequest){.data = &toy.data});
        double *predictions = toy_predict(model, &toy.data, NULL);
        Coefficients coefficients = {0};
        Error error;
        assert_true(pipeline_coefficients(model, 0, &toy.data, &coefficients, &error));
        assert_int_equal(coefficients.names.count, 4);
        for (size_t row = 0; row < toy.data.rows; row++) {
            double sum = coefficients.values[0];
            for (size_t c = 0; c < 3; c++) {
                sum += coefficients.values[1 + c] * toy.values[c][row];
            }
            assert_near(sum, predictions[row], 1e-11);
        }
        coefficients_free(&coefficients);
        free(predictions);
        pipeline_free(model);
        spec_free(spec);
    }
    toy_free(&toy);
}

/* With repeats of the rows there are more rows than columns, and the other route is taken. */
static void wide_components_equal_tall_ones(void **state)
{
    (void)state;
    enum { ROWS = 8, COLUMNS = 12 };
    Toy toy = toy_new((ToyShape){.rows = 2 * ROWS + 1, .numbers = COLUMNS});
    for (size_t c = 0; c < COLUMNS; c++) {
        memcpy(toy.values[c] + ROWS, toy.values[c], ROWS * sizeof(double));
    }
    Learned wide = {0};
    Learned tall = {0};
    learn(&wide, &toy.data, (Sample){.size = ROWS}, "knn pca=5");
    learn(&tall, &toy.data, (Sample){.size = 2 * ROWS}, "knn pca=5");
    for (size_t k = 0; k < 5; k++) {
        assert_near(cell(&wide.design, 2 * ROWS, k), cell(&tall.design, 2 * ROWS, k), 1e-10);
    }
    arena_free(&wide.arena);
    arena_free(&tall.arena);
    toy_free(&toy);
}

static void trees_select_categories_too(void **state)
{
    (void)state;
    for (size_t classes = 0; classes <= 2; classes += 2) {
        Toy toy = toy_new((ToyShape){.rows = 200, .numbers = 3, .classes = classes, .levels = 5});
        for (size_t row = 0; row < toy.data.rows; row++) {
            toy.target[row] = (toy.codes[row] % 2) ^ (row % 10 == 0);
        }
        Learned it = {0};
        expect_names(learn(&it, &toy.data, dataset_all(&toy.data), "tree select=1"), 0, "x003");
        arena_free(&it.arena);
        toy_free(&toy);
    }
}

static void limits_are_refused_by_name(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session, "load sample:diabetes");
    session_refuses(session, "model linear degree=9; fit", "92,377 columns");
    session_refuses(session, "derive big = age * 1e200; features big; model tree degree=2; fit",
                    "big^2 are too large");
    session_run(session, "features age bmi; model ridge pca=5; fit");
    assert_true(session_noted(session, "all 2 are kept"));
    session_run(session, "model forest n_estimators=5 select=1; fit");
    assert_true(session_noted(session, "no out-of-bag score"));
    session_free(session);
}

static void inner_splits_keep_groups_shares_and_time(void **state)
{
    (void)state;
    enum { ROWS = 200 };
    Toy toy = toy_new((ToyShape){.rows = ROWS, .numbers = 1, .classes = 2});
    int32_t groups[ROWS];
    double times[ROWS];
    for (int32_t row = 0; row < ROWS; row++) {
        groups[row] = row % 50;
        times[row] = -floor(row / 8.0);
        toy.target[row] = row % 5 == 0;
    }
    toy.data.groups = groups;
    toy.data.group_count = 50;
    const Sample all = dataset_all(&toy.data);
    Arena *arena = &toy.data.arena;
    Split split;
    Error error;
    assert_true(inner_split(&toy.data, &all, 0.2, 1, arena, &split, &error));
    assert_int_equal(split.test.size, 40);
    assert_int_equal(split.train.size, 160);
    double positives = 0;
    for (size_t i = 0; i < split.test.size; i++) {
        assert_int_equal(groups[split.test.rows[i]], groups[split.test.rows[i % 10]]);
        positives += toy.target[split.test.rows[i]];
    }
    assert_near(positives, 8, 0);

    uint32_t counts[ROWS];
    assert_true(inner_bag(&toy.data, &all, 100, 1, counts, &error));
    assert_int_equal(sample_total(&(Sample){.counts = counts, .size = ROWS}), 100);
    assert_memory_equal(counts, counts + 50, 150 * sizeof *counts);

    toy.data.groups = NULL;
    toy.data.times = times;
    assert_true(inner_split(&toy.data, &all, 0.1, 1, arena, &split, &error));
    assert_int_equal(split.test.size, 24);
    assert_int_equal(split.test.rows[23], 23);
    assert_false(inner_split(&toy.data, &(Sample){.size = 8}, 0.1, 1, arena, &split, &error));
    toy_free(&toy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_honour_counts),
        cmocka_unit_test(missing_is_a_level_and_unseen_is_a_typical_one),
        cmocka_unit_test(rare_levels_are_pooled),
        cmocka_unit_test(products_come_in_order),
        cmocka_unit_test(squares_of_timestamps_keep_their_curve),
        cmocka_unit_test(scales_survive_any_magnitude),
        cmocka_unit_test(copies_stay_near_their_rows),
        cmocka_unit_test(multiplying_equals_reading),
        cmocka_unit_test(coefficients_are_in_own_units),
        cmocka_unit_test(wide_components_equal_tall_ones),
        cmocka_unit_test(trees_select_categories_too),
        cmocka_unit_test(limits_are_refused_by_name),
        cmocka_unit_test(inner_splits_keep_groups_shares_and_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
