/* The network's gradient against finite differences. */
#include "support/session.h"

#include "base/random.h"
#include "model/mlp/network.h"

#include <math.h>

enum { ROWS = 6, INPUTS = 3 };

static double loss_at(const Network *network, const float *weights, NetworkPass *pass,
                      const double *targets)
{
    network_forward(network, weights, pass);
    return network_loss(network, pass, targets);
}

static void check_gradient(size_t outputs, float dropout)
{
    const float step = 1.0F / 1024;
    Network network = {.sizes = {INPUTS}, .classes = outputs > 1};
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
        pass.values[0][i] = (float)rng_normal(&rng);
        targets[i % ROWS] = (double)(i % 3);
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
    check_gradient(1, 0);
}

static void log_loss_gradient_is_right(void **state)
{
    (void)state;
    check_gradient(3, 0);
}

static void gradient_under_dropout_is_right(void **state)
{
    (void)state;
    check_gradient(1, 0.3F);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(squared_error_gradient_is_right),
        cmocka_unit_test(log_loss_gradient_is_right),
        cmocka_unit_test(gradient_under_dropout_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
