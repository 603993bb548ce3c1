/* The network's gradient against finite differences, and what its options are for. */
#include "support/toy.h"

#include "base/random.h"
#include "model/mlp/network.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 6, INPUTS = 3 };

static double loss_at(const Network *network, const float *weights, NetworkPass *pass,
                      const double *targets)
{
    network_forward(network, weights, pass);
    return network_loss(network, pass, targets);
}

static void check_gradient(Network network, size_t outputs, float dropout)
{
    const float step = 1.0F / 1024;
    network.classes = outputs > 1;
    network_add_layer(&network, 7);
    network_add_layer(&network, 5);
    network_add_layer(&network, outputs);
    const size_t count = network_weight_count(&network);
    Arena arena = {0};
    float *weights = ARENA_ARRAY(&arena, float, count);
    float *gradient = ARENA_ZEROED(&arena, float, count);
    NetworkPass pass = network_pass(&network, &arena);
    pass.rows = ROWS;
    pass.dropout = dropout;
    network_initialise(&network, 4, weights);

    Rng rng = {2};
    double targets[ROWS];
    for (size_t i = 0; i < (size_t)ROWS * INPUTS; i++) {
        const float position = i % INPUTS == 1 ? (float)(i % 2) : 3 * (float)rng_uniform(&rng);
        pass.inputs[i] = network.embedding ? position : (float)rng_normal(&rng);
        targets[i % ROWS] = (double)(i % 3);
    }
    for (size_t i = 0; i < network.offsets[0]; i++) {
        weights[i] = (float)rng_normal(&rng);
    }
    network_forward(&network, weights, &pass);
    network_backward(&network, weights, &pass, targets, gradient);

    size_t telling = 0;
    for (size_t i = 0; i < count; i++) {
        const float weight = weights[i];
        weights[i] = weight + step;
        const double above = loss_at(&network, weights, &pass, targets);
        weights[i] = weight - step;
        const double below = loss_at(&network, weights, &pass, targets);
        weights[i] = weight;
        assert_near(gradient[i], (above - below) / (2 * step), 2e-3);
        telling += fabsf(gradient[i]) > 0.02F;
    }
    assert_true(telling > count / 3);
    arena_free(&arena);
}

static void squared_error_gradient_is_right(void **state)
{
    (void)state;
    check_gradient((Network){.sizes = {INPUTS}}, 1, 0);
}

static void log_loss_gradient_is_right(void **state)
{
    (void)state;
    check_gradient((Network){.sizes = {INPUTS}}, 3, 0);
}

static void gradient_under_dropout_is_right(void **state)
{
    (void)state;
    check_gradient((Network){.sizes = {INPUTS}}, 1, 0.3F);
    check_gradient((Network){.sizes = {INPUTS}, .activation = ACTIVATION_SILU}, 1, 0.3F);
}

static void gradient_of_an_embedding_is_right(void **state)
{
    (void)state;
    float knots[] = {-2, -0.5F, 0, 1, 2.5F};
    EmbeddedFeature features[INPUTS] = {{.rows = 4, .knots = knots},
                                        {.indicators = 2, .first_row = 4, .rows = 3},
                                        {.first_row = 7, .rows = 5, .knots = knots}};
    for (size_t size = 1; size <= 4; size++) {
        const Embedding embedding = {size, INPUTS, 12, features};
        Network network = network_embedded(&embedding);
        network.activation = ACTIVATION_SILU;
        check_gradient(network, 1, 0);
    }
}

/* A step in one number and a level's effect, beside one wild cell that flattens a plain scaling. */
static void an_embedding_learns_steps_despite_an_outlier(void **state)
{
    (void)state;
    Toy toy = toy_new((ToyShape){.rows = 600, .numbers = 1, .levels = 6});
    for (size_t row = 0; row < toy.data.rows; row++) {
        toy.target[row] = 2 * (fabs(toy.values[0][row]) < 0.5) + toy.codes[row] % 2;
    }
    toy.values[0][0] = 1e4;
    double scores[2];
    for (size_t embedded = 0; embedded < 2; embedded++) {
        Spec *spec = toy_spec("mlp hidden=16 epochs=30 batch_size=32 learning_rate=0.01 average=1 "
                              "bins=48 embedding=%s",
                              embedded ? "4" : "none");
        Pipeline *model =
            toy_fit((const Spec *[]){spec}, 1, (FitRequest){&toy.data, {.size = 400}});
        double *predictions = toy_predict(model, &toy.data, NULL);
        scores[embedded] = toy_score(&toy.data, predictions, 400);
        free(predictions);
        pipeline_free(model);
        spec_free(spec);
    }
    assert_true(scores[0] < 0.5);
    assert_true(scores[1] > 0.85);
    toy_free(&toy);
}

static void averaging_and_weight_decay_each_help_on_noisy_rows(void **state)
{
    (void)state;
    Session *session = session_new();
    session_run(session, "load sample:diabetes; model mlp epochs=40 batch_size=16 "
                         "learning_rate=0.02; kfold");
    const double plain = session_number(session, "metrics/r2/test");
    session_run(session, "set average=10; kfold");
    assert_true(session_number(session, "metrics/r2/test") > plain + 0.03);
    session_run(session, "set average=0 weight_decay=2; kfold");
    assert_true(session_number(session, "metrics/r2/test") > plain + 0.1);
    session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(squared_error_gradient_is_right),
        cmocka_unit_test(log_loss_gradient_is_right),
        cmocka_unit_test(gradient_under_dropout_is_right),
        cmocka_unit_test(gradient_of_an_embedding_is_right),
        cmocka_unit_test(an_embedding_learns_steps_despite_an_outlier),
        cmocka_unit_test(averaging_and_weight_decay_each_help_on_noisy_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
