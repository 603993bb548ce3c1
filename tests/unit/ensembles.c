/* What bagging and vote add to their members, and stopping the slow models part-way. */
#include "support/toy.h"

#include "base/tasks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>

static double test_score(Session *session, const char *spec)
{
    session_run(session, "model %s; kfold 3", spec);
    return session_number(session, "metrics/r2/test");
}

static void preprocessing_reaches_the_members(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session, "generate quadratic n=100 noise=0.5");
    const double curved = test_score(session, "bagging (linear degree=2)");
    assert_true(curved > test_score(session, "bagging linear") + 0.3);
    assert_near(test_score(session, "bagging linear degree=2"), curved, 0);
    assert_near(test_score(session, "vote linear ridge degree=2"),
                test_score(session, "vote (linear degree=2) (ridge degree=2)"), 0);
    session_free(session);
}

static void ensembles_keep_their_caches_apart(void **state)
{
    (void)state;
    static const char *const specs[] = {"bagging tree n_estimators=3",
                                        "bagging ridge n_estimators=3",
                                        "bagging (tree degree=2) n_estimators=3"};
    Toy toy = toy_new((ToyShape){.rows = 60, .numbers = 3, .noise = 1});
    Spec *first = toy_spec("%s", specs[0]);
    Error error;
    Shared *shared = pipeline_prepare(first, &toy.data, NULL, &(Job){0}, &error);
    for (size_t i = 1; i < COUNT_OF(specs); i++) {
        Spec *spec = toy_spec("%s", specs[i]);
        double *predictions[2];
        for (size_t k = 0; k < 2; k++) {
            const FitRequest request = {&toy.data, .shared = k ? shared : NULL, .split = NO_SPLIT};
            Pipeline *model = toy_fit((const Spec *[]){spec}, 1, request);
            predictions[k] = toy_predict(model, &toy.data, NULL);
            pipeline_free(model);
        }
        assert_memory_equal(predictions[0], predictions[1], toy.data.rows * sizeof(double));
        free(predictions[0]);
        free(predictions[1]);
        spec_free(spec);
    }
    shared_free(shared);
    spec_free(first);
    toy_free(&toy);
}

static void out_of_bag_scores_are_honest_on_noise(void **state)
{
    (void)state;
    static const char *const specs[] = {"bagging tree augment=2 jitter=0.001", "bagging svm",
                                        "bagging knn select=5"};
    Toy toy = toy_new((ToyShape){.rows = 150, .numbers = 60, .classes = 2, .noise = 1e6});
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        Spec *spec = toy_spec("%s n_estimators=35", specs[i]);
        Pipeline *model =
            toy_fit((const Spec *[]){spec}, 1, (FitRequest){&toy.data, .details = true});
        double *predictions = toy_predict(model, &toy.data, NULL);
        const double accuracy = toy_score(&toy.data, model->fitted.out_of_bag, 0);
        assert_near(accuracy, 0.5, 0.12);
        assert_true(toy_score(&toy.data, predictions, 0) > 0.8);
        assert_int_equal(model->fitted.trace.count, 35);
        assert_near(model->fitted.trace.held_out[34], 1 - accuracy, 1e-12);
        free(predictions);
        pipeline_free(model);
        spec_free(spec);
    }
    toy_free(&toy);
}

static void bagging_reports_on_its_members(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session, "load sample:diabetes; target progression transform=log");
    const double folds = test_score(session, "bagging ridge");
    session_run(session, "fit");
    assert_near(session_number(session, "metrics/r2/oob"), folds, 0.03);
    session_refuses(session, "importance method=impurity", "method=permutation");
    session_run(session, "model bagging (tree max_depth=2); importance method=impurity");
    assert_true(session_number(session, "features/bmi/value") +
                    session_number(session, "features/triglyceride/value") >
                0.75);
    session_free(session);
}

static void unsound_settings_are_refused(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session, "load sample:penguins");
    session_refuses(session, "model vote svm knn voting=soft; fit", "svm gives none");
    session_refuses(session, "model vote tree knn weights=1,2,3; fit", "2 members but 3 weights");
    session_refuses(session, "model vote tree knn weights=0,0; fit", "every weight is 0");
    session_refuses(session, "model vote tree; fit", "at least 2");
    session_refuses(session, "model knn n_neighbors=345; fit", "more than the 344 training rows");
    session_refuses(session, "model mlp hidden=4096x4096; fit", "use smaller layers");
    session_free(session);
}

static void *cancel_soon(void *job)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    job_cancel(job);
    return NULL;
}

/* None of these would end by itself for many minutes. */
static void long_fits_stop_and_leave_no_process(void **state)
{
    (void)state;
    static const char *const specs[] = {"svm kernel=linear C=1e9", "mlp epochs=1000000",
                                        "bagging (svm kernel=linear C=1e9)"};
    Toy toy = toy_new((ToyShape){.rows = 3000, .numbers = 5, .noise = 3});
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        Spec *spec = toy_spec("%s", specs[i]);
        Job job = {.runner = runner_new(2)};
        const FitRequest request = {&toy.data, dataset_all(&toy.data), (const Spec *[]){spec},
                                    1,         .split = NO_SPLIT,      .job = &job};
        pthread_t canceller;
        assert_int_equal(pthread_create(&canceller, NULL, cancel_soon, &job), 0);
        Error error;
        assert_null(pipeline_fit(&request, &error));
        assert_int_equal(error.kind, ERROR_CANCELLED);
        assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
        pthread_join(canceller, NULL);
        runner_free(job.runner);
        spec_free(spec);
    }
    toy_free(&toy);
}

static void unfinished_fits_say_so(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session, "generate sine n=12 noise=1; model svm kernel=linear C=1e12; fit");
    assert_true(session_noted(session, "svm did not converge"));
    session_run(session, "set C=1; fit");
    assert_false(session_noted(session, "converge"));
    session_run(session, "generate friedman n=1000; model mlp epochs=4; fit");
    assert_true(session_noted(session, "mlp had not converged"));
    session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(preprocessing_reaches_the_members),
        cmocka_unit_test(ensembles_keep_their_caches_apart),
        cmocka_unit_test(out_of_bag_scores_are_honest_on_noise),
        cmocka_unit_test(bagging_reports_on_its_members),
        cmocka_unit_test(unsound_settings_are_refused),
        cmocka_unit_test(long_fits_stop_and_leave_no_process),
        cmocka_unit_test(unfinished_fits_say_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
