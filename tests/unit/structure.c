/* What is found in a table, and that everything then follows it. */
#include "support/drawn.h"

#include "data/calendar.h"
#include "model/inner_split.h"

#include <math.h>
#include <string.h>

static void assert_structure(Session *session, const char *kind, const char *column)
{
    session_run(session, "structure");
    assert_string_equal(session_string(session, "kind"), kind);
    if (column) {
        assert_string_equal(session_string(session, "column"), column);
    }
}

/* Nothing but the first column's name says whether its 40 levels are subjects. */
static void write_levels(Text *csv, int row, Rng *rng)
{
    text_add(csv, "%d,", row * 7 % 40);
    add_normals(csv, 2, rng);
    text_add(csv, "%.4f", fixed_normal(row * 7 % 40, 0) + rng_normal(rng) / 2);
}

static void subjects_show_in_a_name(void **state)
{
    for (const char *const *name =
             PARAM_WORDS("id", "patient", "SubjectID", "user_no", "speaker", "userid", "PTID",
                         "patient_nbr", "ID of patient", "Patient No.");
         *name; name++) {
        char header[64];
        (void)snprintf(header, sizeof header, "%s,a,b,y", *name);
        load_drawn(*state, header, 320, 1, write_levels);
        assert_structure(*state, "group", *name);
    }
    for (const char *const *name =
             PARAM_WORDS("shop", "store_id", "district", "lipid", "key", "patient_age", "users");
         *name; name++) {
        char header[64];
        (void)snprintf(header, sizeof header, "%s,a,b,y", *name);
        load_drawn(*state, header, 320, 1, write_levels);
        assert_structure(*state, "rows", NULL);
    }
}

static void diagnose_scores_the_unseen_levels_of_a_feature(void **state)
{
    load_drawn(*state, "shop,a,b,y", 800, 1, write_levels);
    session_run(*state, "type shop category; model ridge; kfold");
    assert_true(session_number(*state, "metrics/r2/expect") > 0.7);
    session_run(*state, "diagnose");
    assert_near(session_number(*state, "unseen"), 0, 0.05);
    assert_non_null(strstr(session_string(*state, "findings/groups/text"), "group=shop"));
}

static void write_visits(Text *csv, int row, Rng *rng)
{
    const int subject = row * 7 % 40;
    text_add(csv, "%d,", subject);
    for (uint64_t trait = 0; trait < 4; trait++) {
        text_add(csv, "%.4f,", fixed_normal(subject, trait) + 0.3 * rng_normal(rng));
    }
    text_add(csv, "%d", subject % 4 == 0);
}

static void write_ages(Text *csv, int row, Rng *rng)
{
    const int age = row % 40;
    text_add(csv, "%d,%.3f,%.3f,%.3f", age, age + rng_normal(rng), 2 * age + rng_normal(rng),
             age + rng_normal(rng));
}

static void subjects_show_in_features_that_hardly_vary(void **state)
{
    load_drawn(*state, "v,a,b,c,d,y", 320, 1, write_visits);
    assert_structure(*state, "group", "v");
    session_run(*state, "model knn; kfold");
    assert_true(session_number(*state, "metrics/auc/expect") < 0.7);
    session_run(*state, "structure none; kfold");
    assert_true(session_number(*state, "metrics/auc/expect") > 0.95);
    load_drawn(*state, "v,height,weight,y", 320, 1, write_ages);
    assert_structure(*state, "rows", NULL);
}

static void groups_are_dealt_by_class(void **state)
{
    load_drawn(*state, "v,a,b,c,d,y", 320, 1, write_visits);
    for (int seed = 0; seed < 10; seed++) {
        session_run(*state, "model baseline; kfold seed=%d", seed);
        assert_near(session_number(*state, "metrics/accuracy/sd"), 0, 1e-12);
        session_run(*state, "holdout 0.2 seed=%d", seed);
        assert_near(session_number(*state, "metrics/accuracy/test"), 0.75, 1e-12);
    }
    session_run(*state, "kfold stratify=no");
    assert_true(session_number(*state, "metrics/accuracy/sd") > 0.01);
    session_run(*state, "loo");
    assert_int_equal(json_array_size(session_json(*state, "metrics/accuracy/splits")), 40);
}

static double walk_at(int day, uint64_t which)
{
    double place = 0;
    for (int step = 0; step <= day; step++) {
        place += fixed_normal(step, which);
    }
    return place;
}

/* Not in order of time. */
static void write_walks(Text *csv, int row, Rng *)
{
    const int day = row * 37 % 240;
    text_add(csv, "%s,%.4f,%.4f,%.4f", calendar_format(18000 + day).chars, walk_at(day, 1),
             walk_at(day, 2), walk_at(day, 3));
}

static void write_dated_classes(Text *csv, int row, Rng *rng)
{
    text_add(csv, "%s,", calendar_format(18000 + rng_below(rng, 30)).chars);
    add_normals(csv, 2, rng);
    text_add(csv, "%c", 'a' + row / 80);
}

static void time_shows_in_a_date_that_the_target_drifts_along(void **state)
{
    load_drawn(*state, "when,a,b,y", 240, 1, write_walks);
    assert_structure(*state, "time", "when");
    load_drawn(*state, "BirthDate,a,b,y", 240, 1, write_walks);
    assert_structure(*state, "rows", NULL);
    load_drawn(*state, "when,a,b,y", 240, 1, write_dated_classes);
    assert_structure(*state, "rows", NULL);
}

static void write_orders(Text *csv, int row, Rng *)
{
    const int day = row * 37 % 240;
    text_add(csv, "%d,%d,%.4f,%.4f", row % 220, 20200101 + day / 28 * 100 + day % 28,
             walk_at(day, 1), walk_at(day, 3));
}

static void time_comes_before_an_id_that_hardly_repeats(void **state)
{
    load_drawn(*state, "customer_id,order_date,a,y", 240, 1, write_orders);
    assert_structure(*state, "time", "order_date");
    session_run(*state, "diagnose");
    assert_non_null(strstr(session_string(*state, "findings/groups/text"), "group=customer_id"));
}

static void every_scheme_expects_from_the_past_alone(void **state)
{
    load_drawn(*state, "when,a,b,y", 240, 1, write_walks);
    session_run(*state, "model knn; kfold");
    const double forward = session_number(*state, "metrics/rmse/expect");
    session_run(*state, "bootstrap 20");
    assert_near(session_number(*state, "metrics/rmse/expect"), forward, 1e-12);
    assert_true(session_number(*state, "metrics/rmse/test") < forward);
    session_run(*state, "loo");
    assert_int_equal(json_array_size(session_json(*state, "metrics/rmse/splits")), 120);
    assert_near(session_number(*state, "metrics/rmse/expect"), forward, 1e-12);
    session_run(*state, "structure none; kfold");
    assert_true(session_number(*state, "metrics/rmse/expect") < forward / 1.5);
}

static void rows_without_a_time_are_left_out(void **state)
{
    session_run(*state, "load sample:penguins; kfold time=body_mass_g");
    assert_near(session_number(*state, "rows"), 342, 0);
    assert_true(session_noted(*state, "2 without a time"));
}

static void bags_and_inner_splits_follow_time(void **)
{
    enum { ROWS = 100, BLOCK = 10 };
    double times[ROWS];
    uint32_t counts[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        times[row] = (double)row;
    }
    const Dataset data = {.rows = ROWS, .times = times, .gap = 7};
    const Sample all = dataset_all(&data);
    assert_true(inner_bag(&data, &all, ROWS, 3, counts, &(Error){0}));
    size_t total = 0;
    for (size_t row = 0; row < ROWS; row++) {
        assert_int_equal(counts[row], counts[row - row % BLOCK]);
        total += counts[row];
    }
    assert_int_equal(total, ROWS);
    Arena arena = {0};
    Split split;
    assert_true(inner_split(&data, &all, 0.2, 3, &arena, &split, &(Error){0}));
    assert_int_equal(split.test.rows[0], 80);
    assert_int_equal(split.train.rows[split.train.size - 1], 72);
    arena_free(&arena);
}

static void inner_folds_train_on_the_past(void **)
{
    enum { ROWS = 60 };
    double times[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        times[row] = (double)row;
    }
    const Dataset data = {.rows = ROWS, .times = times, .gap = 2};
    const Sample all = dataset_all(&data);
    Arena arena = {0};
    InnerFolds folds;
    assert_true(inner_folds(&data, &all, 5, 3, &arena, &folds, &(Error){0}));
    assert_int_equal(folds.count, 5);
    for (size_t k = 0; k < folds.count; k++) {
        assert_int_equal(folds.splits[k].test.rows[0], 10 * (k + 1));
        assert_int_equal(folds.splits[k].test.size, 10);
        assert_int_equal(folds.splits[k].train.size, 10 * (k + 1) - 2);
    }
    memset(times, 0, sizeof times);
    assert_true(inner_folds(&data, &all, 5, 3, &arena, &folds, &(Error){0}));
    assert_int_equal(folds.count, 0);
    times[ROWS - 1] = ROWS - 1;
    assert_true(inner_folds(&data, &all, 5, 3, &arena, &folds, &(Error){0}));
    assert_int_equal(folds.count, 1);
    arena_free(&arena);
}

static void inner_folds_keep_groups_whole_and_classes_even(void **)
{
    enum { ROWS = 90, GROUPS = 30 };
    int32_t groups[ROWS];
    double target[ROWS];
    for (int row = 0; row < ROWS; row++) {
        groups[row] = row % GROUPS;
        target[row] = groups[row] < 5;
    }
    const Dataset data = {
        .rows = ROWS, .target = target, .class_count = 2, .groups = groups, .group_count = GROUPS};
    const Sample all = dataset_all(&data);
    Arena arena = {0};
    InnerFolds folds;
    assert_true(inner_folds(&data, &all, 5, 3, &arena, &folds, &(Error){0}));
    size_t fold_of[GROUPS] = {0};
    for (size_t k = 0; k < folds.count; k++) {
        const Sample *test = &folds.splits[k].test;
        double rare = 0;
        for (size_t i = 0; i < test->size; i++) {
            size_t *own = &fold_of[groups[test->rows[i]]];
            assert_true(*own == 0 || *own == k + 1);
            *own = k + 1;
            rare += target[test->rows[i]];
        }
        assert_int_equal(test->size, ROWS / 5);
        assert_int_equal(folds.splits[k].train.size, ROWS - ROWS / 5);
        assert_near(rare, 3, 0);
    }
    assert_int_equal(folds.count, 5);
    arena_free(&arena);
}

static void write_copies(Text *csv, int row, Rng *)
{
    const int original = row % 150;
    text_add(csv, "%d,%.4f,%.4f,%d", fixed_normal(original, 0) > 0, fixed_normal(original, 1),
             fixed_normal(original, 2), fixed_normal(original, 3) > 0);
}

static void write_answers(Text *csv, int, Rng *rng)
{
    const double opinion = rng_below(rng, 2) ? 0.9 : 0.1;
    for (int question = 0; question < 10; question++) {
        text_add(csv, "%s%d", question ? "," : "", rng_uniform(rng) < opinion);
    }
}

static void write_idle_customers(Text *csv, int row, Rng *rng)
{
    if (row % 3 == 0) {
        text_add(csv, "0,0,0,0");
    } else {
        add_normals(csv, 3, rng);
        text_add(csv, "%.4f", rng_normal(rng));
    }
}

static void copies_are_told_from_rows_that_agree_by_chance(void **state)
{
    load_drawn(*state, "a,b,c,y", 200, 1, write_copies);
    assert_structure(*state, "duplicates", NULL);
    /* With one feature nearly all rows agree, but they are no copies for that. */
    session_run(*state, "features a; loo");
    assert_int_equal(json_array_size(session_json(*state, "metrics/accuracy/splits")), 150);
    load_drawn(*state, "a,b,c,d,e,f,g,h,i,y", 400, 1, write_answers);
    assert_structure(*state, "rows", NULL);
    load_drawn(*state, "a,b,c,y", 400, 1, write_idle_customers);
    assert_structure(*state, "rows", NULL);
}

static void write_many_visits(Text *csv, int row, Rng *rng)
{
    text_add(csv, "%d,%.3f,%.3f", row % 30000, rng_normal(rng), rng_normal(rng));
}

static void write_many_copies(Text *csv, int row, Rng *)
{
    text_add(csv, "%.5f,%.5f,%.5f", fixed_normal(row % 57000, 0), fixed_normal(row % 57000, 1),
             fixed_normal(row % 57000, 2));
}

static void a_sample_of_a_long_table_is_enough(void **state)
{
    load_drawn(*state, "customer_id,a,y", 60000, 1, write_many_visits);
    assert_structure(*state, "group", "customer_id");
    load_drawn(*state, "a,b,y", 60000, 1, write_many_copies);
    assert_structure(*state, "duplicates", NULL);
}

static void a_chosen_structure_stays_until_another_table(void **state)
{
    session_run(*state, "load sample:diabetes; kfold time=age gap=14; holdout; bootstrap 5; loo; "
                        "target bmi; kfold time=age; seal; use 1; structure");
    assert_near(session_number(*state, "gap"), 14, 0);
    session_run(*state, "structure auto; undo");
    assert_structure(*state, "time", "age");
    session_run(*state, "load sample:diabetes");
    assert_structure(*state, "rows", NULL);
    session_refuses(*state, "structure group=progression", "is the target");
    session_refuses(*state, "structure gap=2", "add `time=");
    session_refuses(*state, "structure none group=age", "either");
    session_refuses(*state, "structure nome", "none");
}

static double width_of(Session *session)
{
    return session_number(session, "metrics/rmse/ci/1") -
           session_number(session, "metrics/rmse/ci/0");
}

static void final_remembers_how_the_seal_was_made(void **state)
{
    load_drawn(*state, "shop,a,b,y", 4000, 1, write_levels);
    session_run(*state, "features a b; seal; final");
    const double by_rows = width_of(*state);
    load_drawn(*state, "shop,a,b,y", 4000, 2, write_levels);
    session_run(*state, "features a b; seal group=shop; structure none; final");
    assert_true(width_of(*state) > 4 * by_rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(subjects_show_in_a_name),
        SESSION_TEST(diagnose_scores_the_unseen_levels_of_a_feature),
        SESSION_TEST(subjects_show_in_features_that_hardly_vary),
        SESSION_TEST(groups_are_dealt_by_class),
        SESSION_TEST(time_shows_in_a_date_that_the_target_drifts_along),
        SESSION_TEST(time_comes_before_an_id_that_hardly_repeats),
        SESSION_TEST(every_scheme_expects_from_the_past_alone),
        SESSION_TEST(rows_without_a_time_are_left_out),
        cmocka_unit_test(bags_and_inner_splits_follow_time),
        cmocka_unit_test(inner_folds_train_on_the_past),
        cmocka_unit_test(inner_folds_keep_groups_whole_and_classes_even),
        SESSION_TEST(copies_are_told_from_rows_that_agree_by_chance),
        SESSION_TEST(a_sample_of_a_long_table_is_enough),
        SESSION_TEST(a_chosen_structure_stays_until_another_table),
        SESSION_TEST(final_remembers_how_the_seal_was_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
