/* Steps and output stages: the values that they give, and the truth on fresh rows. */
#include "support/drawn.h"
#include "support/toy.h"

#include "data/calendar.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double r2_of(Session *session, const char *commands)
{
    session_run(session, "%s; kfold", commands);
    return session_number(session, "metrics/r2/test");
}

/* Fits a model to the table in hand, and predicts a file of these contents with a saved copy. */
static void predict_saved(Session *session, const char *contents, double *predictions, size_t count)
{
    const char *model = session_file(session, "m.fsm", NULL);
    const char *out = session_file(session, "out.csv", NULL);
    remove(model);
    remove(out);
    session_run(session, "save model %s; predict %s model=%s out=%s", model,
                session_file(session, "new.csv", contents), model, out);
    FILE *file = fopen(out, "r");
    char line[400];
    assert_non_null(fgets(line, sizeof line, file));
    for (size_t i = 0; i < count; i++) {
        assert_non_null(fgets(line, sizeof line, file));
        predictions[i] = strtod(strrchr(line, ',') + 1, NULL);
    }
    fclose(file);
}

static double correlation(const double *x, const double *y, size_t count)
{
    double sx = 0, sy = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < count; i++) {
        sx += x[i] / (double)count;
        sy += y[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        xx += (x[i] - sx) * (x[i] - sx);
        xy += (x[i] - sx) * (y[i] - sy);
        yy += (y[i] - sy) * (y[i] - sy);
    }
    return xx > 0 ? xy / sqrt(xx * yy) : 0;
}

/* Every text and most levels are nearly unique, so a value that knew its own row would show. */
static void no_step_tells_a_training_row_its_own_target(void **)
{
    enum { ROWS = 400 };
    for (const StepType *const *type = step_types; *type; type++) {
        for (size_t classes = 0; classes < 4; classes += 1 + (classes == 0)) {
            Toy toy = toy_new((ToyShape){ROWS, 2, classes, 200, 0.05, 1, 7, .every_kind = true});
            Rng rng = {classes};
            for (size_t row = 0; row < ROWS; row++) {
                toy.target[row] = classes ? rng_below(&rng, (uint32_t)classes) : rng_normal(&rng);
            }
            Spec *spec = toy_spec("forest %s", (*type)->example);
            const StepInput input = {&toy.data, dataset_all(&toy.data), spec, .job = &(Job){0}};
            Arena arena = {0};
            Steps steps;
            Rows rows;
            assert_true(steps_fit(&input, &steps, &rows, &arena, &arena, &(Error){0}));
            for (size_t f = 0; f < rows.data->feature_count; f++) {
                const double *values = rows.data->features[f].values;
                assert_false(values && fabs(correlation(values, toy.target, ROWS)) > 0.2);
            }
            arena_free(&arena);
            spec_free(spec);
            toy_free(&toy);
        }
    }
}

/* The best r2 is 0.98. x follows the postcode, and hides its effect from a plain mean. */
static void write_postcodes(Text *csv, int, Rng *rng)
{
    const int code = (int)rng_below(rng, 150);
    const double effect = fixed_normal(code, 0);
    const double x = effect + fixed_normal(code, 1) + rng_normal(rng);
    text_add(csv, "z%d,%.4f,%.4f", code, x, 2 * effect - 2 * x + 0.4 * rng_normal(rng));
}

static void many_levels_keep_their_signal(void **state)
{
    load_drawn(*state, "postcode,x,y", 2000, 1, write_postcodes);
    const double every_level =
        r2_of(*state, "structure none; model ridge encode=onehot max_levels=150");
    assert_true(every_level > 0.96);
    assert_near(r2_of(*state, "model ridge"), every_level, 0.01);
    assert_true(r2_of(*state, "model ridge encode=onehot") < 0.85);
    assert_true(r2_of(*state, "model boost") > 0.94);
    session_run(*state, "importance method=impurity");
    assert_int_equal(json_array_size(session_json(*state, "features")), 2);
}

static void write_regions(Text *csv, int, Rng *rng)
{
    const uint32_t code = rng_below(rng, 120);
    text_add(csv, "z%u,r%u", code, rng_uniform(rng) < 0.9 ? code % 4 : rng_below(rng, 4));
}

static void many_levels_tell_many_classes(void **state)
{
    load_drawn(*state, "postcode,region", 1500, 1, write_regions);
    session_run(*state, "structure none; kfold");
    assert_near(session_number(*state, "metrics/accuracy/test"), 0.925, 0.02);
}

/* Two common makes cost 100, and ten rare ones 20. */
static void write_cars(Text *csv, int row, Rng *rng)
{
    const bool rare = row % 10 == 0;
    text_add(csv, "%s%d,%.3f", rare ? "rare" : "BMW", rare ? row / 10 % 10 : row % 2,
             (rare ? 20 : 100) + rng_normal(rng));
}

static void an_unseen_level_is_a_typical_rare_one(void **state)
{
    load_drawn(*state, "make,price", 1000, 1, write_cars);
    for (const char *const *model = PARAM_WORDS("linear", "ridge", "lasso", "bayes", "knn", "tree",
                                                "linear encode=target");
         *model; model++) {
        double found[2];
        session_run(*state, "structure none; model %s", *model);
        predict_saved(*state, "make,id\nnew,1\n,2\n", found, 2);
        assert_near(found[0], 22, 4);
        assert_near(found[1], found[0], 0);
    }
}

static double hotel_price(double days)
{
    const long weekday = ((long)days + 3) % 7;
    return 0.01 * (days - 19000) + 20 * sin(2 * M_PI * days / 365.2425 + 1) + 15 * (weekday == 5) +
           5 * cos(2 * M_PI * days);
}

static void write_bookings(Text *csv, int, Rng *rng)
{
    const double days = 19000 + rng_below(rng, 800) + rng_below(rng, 24) / 24.0;
    text_add(csv, "%s,%.6f", calendar_format(days).chars, hotel_price(days));
}

static void a_date_gives_trend_weekday_season_and_hour(void **state)
{
    load_drawn(*state, "when,price", 1000, 1, write_bookings);
    double found[2];
    predict_saved(*state, "when\n2030-06-01 06:00\n2031-12-25 00:00\n", found, 2);
    assert_near(found[0], hotel_price((double)calendar_days((CivilDate){2030, 6, 1}) + 0.25), 0.3);
    assert_near(found[1], hotel_price((double)calendar_days((CivilDate){2031, 12, 25})), 0.3);
    assert_true(r2_of(*state, "structure none; model boost") > 0.98);
    assert_true(r2_of(*state, "model linear dates=days") < 0.2);
}

static void write_reviews(Text *csv, int row, Rng *rng)
{
    static const char *const verdicts[][2] = {
        {"not good", "good, not bad"}, {"SUPERB", "awful"}, {"味道不好", "味道很好"}};
    const uint32_t kind = rng_below(rng, 3);
    const bool liked = rng_below(rng, 2);
    text_add(csv, "\"Order %d was w%u. %s!\",%s", row, rng_below(rng, 30),
             verdicts[kind][liked ^ (kind == 1)], liked ? "yes" : "no");
}

static void text_alone_is_a_feature_and_shows_its_words(void **state)
{
    load_drawn(*state, "review,liked", 600, 1, write_reviews);
    session_run(*state, "kfold");
    assert_true(session_number(*state, "metrics/accuracy/test") > 0.98);
    session_run(*state, "fit");
    assert_non_null(strstr(session_string(*state, "words/0/for"), "superb"));
    assert_non_null(strstr(session_string(*state, "words/0/against"), "not good"));
    assert_non_null(strstr(session_string(*state, "words/0/against"), "不好"));
    session_run(*state, "plot");
    assert_string_equal(session_string(*state, "kind"), "confusion");
    session_refuses(*state, "plot fit", "not free text");
    double yes[4];
    predict_saved(*state, "review,id\nＳｕｐｅｒｂ stuff,1\nreally not good,2\n这个不好,3\n,4\n",
                  yes, 4);
    assert_true(yes[0] > 0.8 && yes[1] < 0.2 && yes[2] < 0.2);
    assert_near(yes[3], 0.5, 0.3);
    assert_int_equal(session_number(*state, "unseen"), 0);
}

static void write_dishes(Text *csv, int, Rng *rng)
{
    const uint32_t sauce = rng_below(rng, 5), base = rng_below(rng, 6);
    text_add(csv, "sauce%u on base%u,%u", sauce, base, 10 * sauce + base);
}

static void a_category_typed_as_text_carries_over_to_new_phrases(void **state)
{
    load_drawn(*state, "dish,price", 600, 1, write_dishes);
    session_run(*state, "type dish text; target price task=regression; structure none");
    double found[2];
    predict_saved(*state, "dish,id\nsauce4 on rice,1\nsauce0 on rice,2\n", found, 2);
    assert_true(found[0] > found[1] + 20);
}

/* A natural spline in truncated powers, on three of the four knots that 30 rows get. */
static void write_spline(Text *csv, int row, Rng *)
{
    static const double knots[] = {1, 10, 19}, weights[] = {1, -2, 1};
    double y = 2 + row;
    for (size_t k = 0; k < COUNT_OF(knots); k++) {
        y += 0.01 * weights[k] * pow(fmax(row - knots[k], 0), 3);
    }
    text_add(csv, "%d.5,%.10f", row, y);
}

static void splines_are_natural_cubics(void **state)
{
    load_drawn(*state, "x,y", 30, 1, write_spline);
    session_run(*state, "structure none; model linear splines=4; fit");
    assert_string_equal(session_string(*state, "coefficients/1/name"), "x[1.5..10.5]");
    assert_near(session_number(*state, "coefficients/1/value"), 9 + 7.29, 1e-8);
    double found[3];
    predict_saved(*state, "x\n-9.5\n5.5\n100.5\n", found, 3);
    assert_near(found[0], -8, 1e-8);
    assert_near(found[1], 7 + 0.64, 1e-8);
    assert_near(found[2], 102 + 0.01 * (pow(99, 3) - 2 * pow(90, 3) + pow(81, 3)), 1e-6);
}

static void write_refusals(Text *csv, int, Rng *rng)
{
    const double x = rng_normal(rng);
    if (rng_below(rng, 4) == 0) {
        text_add(csv, ",5");
    } else {
        text_add(csv, "%.4f,%.4f", x, x);
    }
}

static void a_flag_lets_a_line_use_missing_cells(void **state)
{
    load_drawn(*state, "x,y", 200, 1, write_refusals);
    assert_true(r2_of(*state, "structure none") < 0.3);
    assert_near(r2_of(*state, "set flag_missing=yes"), 1, 1e-9);
}

static void write_skewed(Text *csv, int, Rng *rng)
{
    const double x = rng_normal(rng);
    text_add(csv, "%.4f,%.0f", x, floor(exp(1 + 0.5 * x + 0.8 * rng_normal(rng))));
}

/* exp(fit) alone gives about 75% of the total, and Duan's factor 150% for the tree. */
static void a_log_target_keeps_its_total(void **state)
{
    load_drawn(*state, "x,y", 6000, 1, write_skewed);
    session_refuses(*state, "target y transform=log", "use transform=log1p");
    for (const char *const *model = PARAM_WORDS("baseline", "linear", "tree", "knn", "boost");
         *model; model++) {
        session_run(
            *state,
            "structure none; target y transform=log1p; model %s; kfold 3; export predictions %s",
            *model, session_file(*state, *model, NULL));
        FILE *file = fopen(session_file(*state, *model, NULL), "r");
        double actual = 0, predicted = 0;
        char line[200];
        while (fgets(line, sizeof line, file)) {
            char *last = strrchr(line, ',');
            *last = '\0'; /* the residual */
            last = strrchr(line, ',');
            predicted += strtod(last + 1, NULL);
            *last = '\0';
            actual += strtod(strrchr(line, ',') + 1, NULL);
        }
        fclose(file);
        assert_near(predicted / actual, 1, 0.04);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_step_tells_a_training_row_its_own_target),
        SESSION_TEST(many_levels_keep_their_signal),
        SESSION_TEST(many_levels_tell_many_classes),
        SESSION_TEST(an_unseen_level_is_a_typical_rare_one),
        SESSION_TEST(a_date_gives_trend_weekday_season_and_hour),
        SESSION_TEST(text_alone_is_a_feature_and_shows_its_words),
        SESSION_TEST(a_category_typed_as_text_carries_over_to_new_phrases),
        SESSION_TEST(splines_are_natural_cubics),
        SESSION_TEST(a_flag_lets_a_line_use_missing_cells),
        SESSION_TEST(a_log_target_keeps_its_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
