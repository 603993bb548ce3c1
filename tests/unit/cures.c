/* On noisy data, each cure for overfitting beats the unrestrained model on held-out rows. */
#include "support/session.h"

static void expect_cure(const char *model, const char *cure)
{
    Session *session = session_new();
    session_run(session, "generate friedman n=1200 noise=4 seed=1; model %s; holdout 0.85", model);
    const double train = session_number(session, "metrics/r2/train");
    const double test = session_number(session, "metrics/r2/test");
    assert_true(train > 0.95);
    session_run(session, "%s; holdout 0.85", cure);
    assert_true(session_number(session, "metrics/r2/test") > test + 0.1);
    session_free(session);
}

static const char network[] = "mlp hidden=32x32 learning_rate=0.01";

static void bagging_cures(void **state)
{
    (void)state;
    expect_cure("tree", "model bagging tree");
    expect_cure("knn n_neighbors=1", "model bagging (knn n_neighbors=1) max_samples=0.3");
}

static void dropout_cures(void **state)
{
    (void)state;
    expect_cure(network, "set dropout=0.5");
}

static void weight_decay_cures(void **state)
{
    (void)state;
    expect_cure(network, "set alpha=5");
}

static void early_stopping_cures(void **state)
{
    (void)state;
    expect_cure(network, "set early_stopping=yes");
}

static void noisy_copies_cure(void **state)
{
    (void)state;
    expect_cure(network, "set augment=10 jitter=0.7 epochs=20"); /* as many steps as before */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bagging_cures),      cmocka_unit_test(dropout_cures),
        cmocka_unit_test(weight_decay_cures), cmocka_unit_test(early_stopping_cures),
        cmocka_unit_test(noisy_copies_cure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
