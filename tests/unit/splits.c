/* Splits against scikit-learn 1.9's, and what every split must satisfy. */
#include "support/session.h"

#include "base/random.h"
#include "data/split.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double labels[] = {2, 0, 0, 2, 1, 0, 2, 0, 1, 0, 2};
static const int32_t groups[] = {3, 0, 1, 3, 2, 4, 0, 4, 4, 5, 1};

static const Dataset numbers = {.rows = 11, .target = labels};
static const Dataset classes = {
    .rows = 11, .target = labels, .task = TASK_CLASSIFICATION, .class_count = 3};
static const Dataset grouped = {.rows = 11, .target = labels, .groups = groups, .group_count = 6};

static Scheme sized(SchemeKind kind, size_t count, size_t repeats)
{
    Scheme scheme = scheme_default(kind);
    scheme.count = count;
    scheme.repeats = repeats;
    return scheme;
}

static SplitPlan *plan_of(Scheme scheme, const Dataset *data, uint32_t seed)
{
    Error error;
    SplitPlan *plan = plan_new(&scheme, data, seed, &(Job){0}, &error);
    if (!plan) {
        fail_msg("%s", error.message);
    }
    return plan;
}

static Split split_of(const SplitPlan *plan, size_t index, Arena *arena)
{
    Split split;
    assert_true(plan_split(plan, index, arena, &split, &(Error){0}));
    return split;
}

typedef enum { TEST, TRAIN } Side;

/* Rows are listed once for each time that they count, with | between splits. */
static void check_rows(Scheme scheme, const Dataset *data, uint32_t seed, Side side,
                       const char *expected)
{
    SplitPlan *plan = plan_of(scheme, data, seed);
    Arena arena = {0};
    Text text = {0};
    for (size_t s = 0; s < plan_count(plan); s++) {
        const Split split = split_of(plan, s, &arena);
        const Sample *sample = side == TEST ? &split.test : &split.train;
        text_add(&text, "%s", s ? " |" : "");
        for (size_t i = 0; i < sample->size; i++) {
            for (uint32_t copy = 0; copy < sample_count(sample, i); copy++) {
                text_add(&text, " %zu", sample_row(sample, i));
            }
        }
    }
    assert_string_equal(text.chars + 1, expected);
    text_free(&text);
    arena_free(&arena);
    plan_free(plan);
}

static void check_refusal(Scheme scheme, const Dataset *data, const char *fragment)
{
    Error error;
    assert_null(plan_new(&scheme, data, 0, &(Job){0}, &error));
    if (!strstr(error.message, fragment)) {
        fail_msg("\"%s\" lacks \"%s\"", error.message, fragment);
    }
}

static void folds_are_scikit_learns(void **state)
{
    Scheme scheme = sized(SCHEME_KFOLD, 3, 2);
    check_rows(scheme, &numbers, 7, TEST,
               "0 2 5 8 | 1 3 7 10 | 4 6 9 | 1 2 3 5 | 0 4 6 9 | 7 8 10");
    check_rows(scheme, &classes, 0, TEST,
               "1 4 6 10 | 0 2 5 8 | 3 7 9 | 3 4 6 9 | 1 2 8 10 | 0 5 7");
    scheme.repeats = 1;
    scheme.shuffle = false;
    check_rows(scheme, &numbers, 0, TEST, "0 1 2 3 | 4 5 6 7 | 8 9 10");
    check_rows(scheme, &classes, 0, TEST, "0 1 3 4 | 2 5 6 8 | 7 9 10");
    check_rows(sized(SCHEME_KFOLD, 4, 1), &grouped, 1, TEST, "2 4 10 | 1 5 6 7 8 | 0 3 | 9");
}

static void holdouts_and_bootstraps_are_scikit_learns(void **state)
{
    check_rows(sized(SCHEME_HOLDOUT, 5, 2), &numbers, 3, TEST, "1 4 5 | 2 3 8");
    check_rows(sized(SCHEME_HOLDOUT, 5, 2), &grouped, 1, TEST, "2 4 10 | 4 5 7 8");
    const Scheme bootstrap = sized(SCHEME_BOOTSTRAP, 2, 1);
    check_rows(bootstrap, &classes, 5, TRAIN, "0 0 0 3 4 6 6 7 7 8 9 | 0 1 1 2 4 5 6 7 9 9 10");
    check_rows(bootstrap, &classes, 5, TEST, "1 2 5 10 | 3 8");
}

static void time_splits_train_on_the_past(void **state)
{
    Dataset data = numbers;
    Scheme scheme = sized(SCHEME_KFOLD, 3, 1);
    data.gap = 1;
    data.times = (double[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    check_rows(scheme, &data, 0, TEST, "5 6 | 7 8 | 9 10");
    check_rows(scheme, &data, 0, TRAIN, "0 1 2 3 | 0 1 2 3 4 5 | 0 1 2 3 4 5 6 7");
    data.gap = 5;
    check_refusal(scheme, &data, "smaller gap");
    data.gap = 0;
    data.times = (double[]){9, 1, 1, 1, 1, 1, 1, 5, 5, 5, 7};
    check_rows(scheme, &data, 0, TEST, "7 8 9 | 10 | 0");
    data.times = (double[]){1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3};
    check_refusal(scheme, &data, "too few different times");
}

static void a_column_can_decide(void **state)
{
    static char early[] = "early", late[] = "late", one[] = "1.5";
    Dataset data = numbers;
    data.parts = (int32_t[]){0, 0, 1, 2, CODE_MISSING, 1, 0, 0, 2, 1, 0};
    data.part_names = (char *[]){early, late, one};
    data.part_count = 3;
    Scheme scheme = scheme_default(SCHEME_KFOLD);
    scheme.column = 0;
    check_rows(scheme, &data, 0, TEST, "0 1 6 7 10 | 2 5 9 | 3 8");
    scheme.kind = SCHEME_HOLDOUT;
    strcpy(scheme.test_level, "1.50");
    check_rows(scheme, &data, 0, TRAIN, "0 1 2 5 6 7 9 10");
    strcpy(scheme.train_level, "LATE");
    check_rows(scheme, &data, 0, TRAIN, "2 5 9");
    check_rows(scheme, &data, 0, TEST, "3 8");
    strcpy(scheme.train_level, "erly");
    check_refusal(scheme, &data, "did you mean 'early'");
}

static void impossible_splits_say_why(void **state)
{
    check_refusal(sized(SCHEME_KFOLD, 12, 1), &numbers, "11 rows");
    check_refusal(sized(SCHEME_KFOLD, 7, 1), &grouped, "6 groups");
    check_refusal(sized(SCHEME_KFOLD, 5, SPLIT_LIMIT), &numbers, "fewer repeats");
    Scheme greedy = scheme_default(SCHEME_HOLDOUT);
    greedy.fraction = 0.95;
    check_refusal(greedy, &numbers, "none to train on");
}

static void check_apart(const Dataset *data, const Split *split)
{
    assert_true(split->train.size > 0);
    for (size_t i = 0; i < split->train.size; i++) {
        for (size_t j = 0; j < split->test.size; j++) {
            const size_t a = sample_row(&split->train, i);
            const size_t b = sample_row(&split->test, j);
            assert_true(a != b && (!data->groups || data->groups[a] != data->groups[b]) &&
                        (!data->times || data->times[a] < data->times[b]));
        }
    }
}

static void groups_and_times_stay_on_one_side(void **state)
{
    enum { ROWS = 60, UNITS = 15 };
    static const SchemeKind kinds[] = {SCHEME_KFOLD, SCHEME_HOLDOUT, SCHEME_BOOTSTRAP};
    for (uint32_t seed = 0; seed < 60; seed++) {
        Rng rng = {seed};
        int32_t units[ROWS];
        double times[ROWS], targets[ROWS];
        for (size_t row = 0; row < ROWS; row++) {
            units[row] = (int32_t)(row < UNITS ? row : rng_below(&rng, UNITS));
            times[row] = units[row];
            targets[row] = rng_uniform(&rng);
        }
        Scheme scheme = sized(kinds[seed % 3], 2 + seed % 4, 1);
        Dataset data = {.rows = ROWS, .target = targets};
        if (seed % 2 == 0 || scheme.kind == SCHEME_BOOTSTRAP) {
            data.groups = units;
            data.group_count = UNITS;
        } else {
            data.times = times;
        }
        SplitPlan *plan = plan_of(scheme, &data, seed);
        Arena arena = {0};
        for (size_t s = 0; s < plan_count(plan); s++) {
            const Split split = split_of(plan, s, &arena);
            check_apart(&data, &split);
        }
        arena_free(&arena);
        plan_free(plan);
    }
}

static void a_stratified_holdout_keeps_class_shares(void **state)
{
    double targets[101];
    for (size_t row = 0; row < COUNT_OF(targets); row++) {
        targets[row] = row == 100 ? 2 : row % 5 == 0;
    }
    const Dataset data = {
        .rows = 101, .target = targets, .task = TASK_CLASSIFICATION, .class_count = 3};
    SplitPlan *plan = plan_of(sized(SCHEME_HOLDOUT, 5, 20), &data, 0);
    Arena arena = {0};
    for (size_t s = 0; s < plan_count(plan); s++) {
        const Split split = split_of(plan, s, &arena);
        size_t sizes[3] = {0};
        for (size_t i = 0; i < split.test.size; i++) {
            sizes[(size_t)targets[sample_row(&split.test, i)]]++;
        }
        assert_memory_equal(sizes, ((size_t[]){21, 5, 0}), sizeof sizes);
    }
    assert_true(plan_facts(plan)->narrow_tests);
    arena_free(&arena);
    plan_free(plan);
}

/* So many replicates are not all kept, but must be those of the one stream all the same. */
static void late_replicates_are_redrawn_alike(void **state)
{
    enum { ROWS = 50000, REPLICATES = 90 };
    double *targets = calloc(ROWS, sizeof *targets);
    uint32_t *draws = calloc(ROWS, sizeof *draws);
    uint32_t *counts = calloc(ROWS, sizeof *counts);
    const Dataset data = {.rows = ROWS, .target = targets};
    SplitPlan *plan = plan_of(sized(SCHEME_BOOTSTRAP, REPLICATES, 1), &data, 9);
    Twister *twister = twister_new(9);
    for (size_t r = 0; r < REPLICATES; r++) {
        twister_fill(twister, ROWS - 1, draws, ROWS);
    }
    for (size_t i = 0; i < ROWS; i++) {
        counts[draws[i]]++;
    }
    Arena arena = {0};
    const Split split = split_of(plan, REPLICATES - 1, &arena);
    assert_int_equal(sample_total(&split.train), ROWS);
    for (size_t i = 0; i < split.train.size; i++) {
        assert_int_equal(sample_count(&split.train, i), counts[sample_row(&split.train, i)]);
    }
    arena_free(&arena);
    twister_free(twister);
    plan_free(plan);
    free(counts);
    free(draws);
    free(targets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_are_scikit_learns),
        cmocka_unit_test(holdouts_and_bootstraps_are_scikit_learns),
        cmocka_unit_test(time_splits_train_on_the_past),
        cmocka_unit_test(a_column_can_decide),
        cmocka_unit_test(impossible_splits_say_why),
        cmocka_unit_test(groups_and_times_stay_on_one_side),
        cmocka_unit_test(a_stratified_holdout_keeps_class_shares),
        cmocka_unit_test(late_replicates_are_redrawn_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
