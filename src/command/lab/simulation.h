/* New tables like a generated one, with the same derived columns, target and features. */
#pragma once

#include "command/command.h"
#include "eval/bias_variance.h"

/* Whether the truth behind the state's table still describes its target and rows. */
bool simulation_is_possible(const State *state, const Dataset *data);

typedef struct {
    const State *state;
    size_t train_rows;
    uint64_t seed;
    Dataset *test_points; /* fresh points to judge on */
    double noise;         /* the target's variance about its truth there */
    Population source;    /* of training sets as large as `data` */
} Simulation;

/* It must stay where it is until simulation_close(), which is due whether or not this succeeds. */
bool simulation_open(Simulation *simulation, const State *state, const Dataset *data, Job *job,
                     Error *error);
void simulation_close(Simulation *simulation);
