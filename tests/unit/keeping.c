/* assert, export and save script. */
#include "support/fixture.h"

#include "command/script.h"

#include <stdlib.h>
#include <string.h>

static char *contents_of(const char *path)
{
    Error error;
    char *text = script_read(path, &error);
    assert_non_null(text);
    return text;
}

static void assert_tells_a_failure_from_a_mistake(void **state)
{
    Session *session = *state;
    session_refuses(session, "assert r2.test > 0", "no evaluation");
    session_run(session, "load sample:diabetes; kfold");
    session_run(session, "assert r2.test > 0.4 and r2.train - r2.test < 0.1 and rows == 442");
    session_run(session, "assert r2.low < r2.expect and r2.expect < r2.high and r2.baseline == 0");
    session_refuses(session, "assert r2.test > 0.9", "with r2.test = 0.4");
    session_refuses(session, "assert r2.tset > 0.9", "did you mean 'r2.test'");
    session_refuses(session, "assert r2 > 0.9", "did you mean 'r2.expect'");
    assert_int_equal(session_try(session, "assert r2.test > 0.9"), ERROR_ASSERTION);
    assert_int_equal(session_try(session, "assert auc.test > 0.9"), ERROR_FAILED);
    assert_int_equal(session_try(session, "assert r2.test"), ERROR_FAILED);
    assert_int_equal(session_try(session, "holdout; assert not r2.sd > 1"), ERROR_ASSERTION);
    session_run(session, "fit; assert r2.test > 0.1; assert nonzero == 10");
    session_run(session, "model tree; assert r2.test > 0");
    assert_true(session_noted(session, "settings have changed"));
    session_run(session, "fit; assert r2.train == 1");
}

static void assert_reads_the_labs_results(void **state)
{
    session_run(*state, "generate sine; kfold; assert(rows > 1)");
    Session *session = *state;
    session_run(session, "generate quadratic; curve degree 1..3");
    session_run(session, "assert r2.test > 0.8 and points.1.test < 0.5 and best >= 2");
    session_run(session, "tune degree=1,2; assert r2.test == nested and best.degree == 2");
    session_run(session, "compare linear tree; assert r2.test == tree.test and baseline.test < 0");
    session_run(session, "model linear; diagnose; assert verdict == \"underfit\"");
}

static void a_script_spells_out_the_settings_but_not_the_way_there(void **state)
{
    Session *session = *state;
    const char *path = session_file(session, "s.fsc", NULL);
    session_run(session, "generate friedman seed=2; model tree; kfold 7; describe; features x1 x2");
    session_run(session, "features all -x10; filter x1 < 0.5; undo");
    session_run(session, "model ridge; set alpha=5; set alpha=3; option width=50; holdout; fit");
    session_run(session, "kfold 4; derive z = X1*x2; save script %s", path);
    char *script = contents_of(path);
    const char *start =
        "#!/usr/bin/env -S fitscope -f\n"
        "generate friedman n=200 noise=1 seed=2\n"
        "target y task=regression\nfeatures x1 x2 x3 x4 x5 x6 x7 x8 x9\nstructure none\n"
        "model ridge alpha=3 loss=squared quantile=0.5 power=1.5 "
        "impute=auto encode=auto max_levels=50 augment=0 jitter=0.1 degree=1 "
        "interactions=yes "
        "scale=standard select=none pca=none flag_missing=no dates=parts splines=none "
        "calibrate=none threshold=0.5 interval=none\n"
        "option seed=0 metric=r2\nkfold 4 repeats=1 shuffle=yes stratify=yes\n"
        "assert abs(r2.test - 0.";
    assert_memory_equal(script, start, strlen(start));
    assert_non_null(strstr(script, "< 1e-5\nderive z = x1*x2\n"));
    free(script);

    /* A network's scores differ in the third decimal from one processor to another. */
    path = session_file(session, "network.fsc", NULL);
    session_run(session, "model mlp epochs=20; holdout; save script %s", path);
    script = contents_of(path);
    assert_non_null(strstr(script, "< 3e-2\n"));
    free(script);
}

static void a_script_of_the_first_release_still_holds(void **state)
{
    session_run(*state, "source %s", TEST_DATA "scripts/first-format.fsc");
    assert_string_equal(session_string(*state, "command"), "source");
    assert_int_equal(session_try(*state, "assert rows < 300 and r2.test > 0.5"), ERROR_NONE);
}

static void a_script_reruns_any_evaluation(void **state)
{
    static const char *const evaluations[] = {
        "holdout 0.3 seed=4",
        "loo",
        "bootstrap 10",
        "curve degree 1..2",
        "learning 0.5,1",
        "diagnose",
        "compare (ridge alpha=2)",
        "tune degree=1,2",
        "kfold; importance; fit",
        "seal; final",
        "biasvar degree 1,2 rounds=3",
        "option metric=mae; kfold",
    };
    Session *session = *state;
    const char *path = session_file(session, "s.fsc", NULL);
    for (size_t i = 0; i < COUNT_OF(evaluations); i++) {
        session_run(session,
                    "generate sine n=%zu; model linear; scheme kfold 3; %s; save script %s", 60 + i,
                    evaluations[i], path);
        char *script = contents_of(path);
        assert_non_null(strstr(script, "\nassert "));
        Session *fresh = session_new();
        session_run(fresh, "%s", script);
        strstr(script, "noise=0.3")[strlen("noise=")] = '9';
        assert_int_equal(session_try(fresh, script), ERROR_ASSERTION);
        session_free(fresh);
        free(script);
    }
}

static void a_script_rebuilds_a_target_that_the_rows_no_longer_suit(void **state)
{
    static const char *const sessions[][2] = {
        {"generate sine; filter y > 0; target y transform=log; kfold; filter off", "rows 300"},
        {"generate sine; filter y > 0; target y transform=log; filter x > 1",
         "filter y > 0.1; kfold"},
        {"load sample:penguins; filter species != \"Gentoo\"; target species positive=Adelie; "
         "filter off",
         "filter species != \"Chinstrap\"; kfold"},
        {"generate sine; derive k = floor(x); filter k < 2; target k task=classification "
         "positive=0; filter k > 0; features +x",
         "filter k == 0 or k == 3; kfold"},
    };
    Session *session = *state;
    const char *path = session_file(session, "s.fsc", NULL);
    for (size_t i = 0; i < COUNT_OF(sessions); i++) {
        Session *first = session_new();
        Session *second = session_new();
        session_run(first, "%s; save script %s; filter", sessions[i][0], path);
        session_run(second, "source %s; filter", path);
        assert_string_equal(session_text(first), session_text(second));
        session_run(first, "%s", sessions[i][1]);
        session_run(second, "%s", sessions[i][1]);
        assert_string_equal(session_text(first), session_text(second));
        session_free(first);
        session_free(second);
    }
    session_refuses(session, "generate sine; scheme kfold time=x; type x category", "time=x");
}

static void a_script_says_when_the_data_has_changed(void **state)
{
    Session *session = *state;
    const char *path = session_file(session, "s.fsc", NULL);
    const char *data = session_file(session, "d.csv", "x,y\n1,2\n2,5\n3,5\n4,9\n");
    session_run(session, "load %s; save script %s", data, path);
    char *script = contents_of(path);
    *strchr(strstr(script, "\nchecksum ") + 1, '\n') = '\0';
    session_run(session, "%s", script);
    assert_false(session_noted(session, "has changed"));
    session_file(session, "d.csv", "x,y\n1,2\n2,5\n3,6\n4,9\n");
    session_run(session, "%s", script);
    assert_true(session_noted(session, "d.csv has changed"));
    free(script);
}

static void predictions_are_those_that_were_scored(void **state)
{
    static const char *const schemes[] = {"kfold 4", "holdout 0.25", "kfold 2 repeats=3", "loo",
                                          "holdout 0.5 repeats=2"};
    static const double lines[] = {40, 10, 120, 40, 40};
    Session *session = *state;
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        const char *path = session_file(session, schemes[i], NULL);
        session_run(session, "generate sine n=40; %s", schemes[i]);
        const double mse = session_number(session, "metrics/mse/test");
        session_run(session, "export predictions '%s'; load '%s'", path, path);
        session_run(session, "derive square = (actual - prediction)^2; describe");
        assert_near(session_number(session, "rows"), lines[i], 0);
        assert_near(session_number(session, "columns/square/mean"), mse, 1e-12);
    }
}

static void classes_come_with_probabilities_and_table_rows(void **state)
{
    Session *session = *state;
    const char *path = session_file(session, "p.csv", NULL);
    session_run(session, "load sample:penguins; filter island != \"Torgersen\"; features bill*");
    session_run(session, "holdout column=island train=Dream test=Biscoe");
    const double accuracy = session_number(session, "metrics/accuracy/test");
    session_run(session, "export predictions %s; load %s", path, path);
    session_run(session, "derive hit = actual == prediction");
    session_run(session, "derive sum = p_Adelie + p_Chinstrap + p_Gentoo; describe");
    assert_near(session_number(session, "columns/hit/mean"), accuracy, 1e-12);
    assert_near(session_number(session, "columns/sum/min"), 1, 1e-9);
    assert_near(session_number(session, "columns/row/min"), 21, 0);
}

static void splits_are_scikit_learns(void **state)
{
    Session *session = *state;
    const char *path = session_file(session, "splits.csv", NULL);
    session_run(session, "generate sine n=10; scheme holdout 0.2; export splits %s", path);
    char *text = contents_of(path);
    assert_true(text_starts_with(text, "row,split,role,count\n1,1,train,1\n2,1,train,1\n4,1,tr"));
    assert_non_null(strstr(text, "\n3,1,test,1\n9,1,test,1\n"));
    free(text);
    session_run(session, "scheme bootstrap 7; export splits %s; load %s", path, path);
    session_run(session, "filter role == \"train\"; describe");
    assert_near(session_number(session, "rows") * session_number(session, "columns/count/mean"), 70,
                1e-9);
}

static void tables_go_to_csv_or_json(void **state)
{
    Session *session = *state;
    const char *csv = session_file(session, "t.csv", NULL);
    const char *json = session_file(session, "t.JSON", NULL);
    session_refuses(session, "export table t.csv", "no command has given a table");
    session_run(session, "load sample:diabetes; kfold 3");
    const double low = session_number(session, "metrics/r2/ci/0");
    const double last = session_number(session, "metrics/r2/splits/2");
    session_run(session, "features -age; export table %s; export table %s", csv, json);
    json_t *table = json_load_file(json, 0, NULL);
    assert_true(json_is_real(json_object_get(json_object_get(table, "r2"), "test")));
    json_decref(table);
    session_run(session, "fit; export table %s part=coefficients", json);
    assert_near(session_number(session, "rows"), 10, 0);
    session_run(session, "load %s; filter metric == \"r2\"; describe", csv);
    assert_near(session_number(session, "columns/ci_low/mean"), low, 0);
    assert_near(session_number(session, "columns/splits_3/mean"), last, 0);
}

static void exported_text_stays_text(void **state)
{
    Session *session = *state;
    const char *csv = session_file(session, "out.csv", NULL);
    const char *svg = session_file(session, "out.svg", NULL);
    session_run(session, "load %s; rows; export table %s",
                session_file(session, "in.csv", "<b>,=y\n1,=1+1\n-2,@x\n3,=1+1\n4,@x\n"), csv);
    char *text = contents_of(csv);
    assert_true(text_starts_with(text, "<b>,\"'=y\"\n1,\"'=1+1\"\n-2,\"'@x\"\n"));
    free(text);
    session_run(session, "describe <b>; export plot %s", svg);
    text = contents_of(svg);
    assert_non_null(strstr(text, "&#60;b"));
    assert_null(strstr(text, "<b>"));
    free(text);
    session_run(session, "export plot %s", csv);
    text = contents_of(csv);
    assert_true(text_starts_with(text, "Histogram of <b>\n"));
    free(text);
    session_refuses(session, "export plot p.png", ".svg");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(assert_tells_a_failure_from_a_mistake),
        SESSION_TEST(assert_reads_the_labs_results),
        SESSION_TEST(a_script_spells_out_the_settings_but_not_the_way_there),
        SESSION_TEST(a_script_reruns_any_evaluation),
        SESSION_TEST(a_script_of_the_first_release_still_holds),
        SESSION_TEST(a_script_rebuilds_a_target_that_the_rows_no_longer_suit),
        SESSION_TEST(a_script_says_when_the_data_has_changed),
        SESSION_TEST(predictions_are_those_that_were_scored),
        SESSION_TEST(classes_come_with_probabilities_and_table_rows),
        SESSION_TEST(splits_are_scikit_learns),
        SESSION_TEST(tables_go_to_csv_or_json),
        SESSION_TEST(exported_text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
