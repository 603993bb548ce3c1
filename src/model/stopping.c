#include "model/stopping.h"

const ParamSpec stopping_switch = {
    .name = "early_stopping",
    .kind = PARAM_SWITCH,
    .initial = "no",
    .help = "stop when the loss on some training rows, set aside, no longer falls",
};

const ParamSpec stopping_patience = {
    .name = "patience",
    .kind = PARAM_INTEGER,
    .initial = "10",
    .low = 1,
    .high = 100000,
    .logarithmic = true,
    .help = "the rounds or epochs without a lower loss before stopping early",
};

const ParamSpec stopping_fraction = {
    .name = "validation_fraction",
    .kind = PARAM_REAL,
    .initial = "0.1",
    .low = 0,
    .high = 1,
    .above_low = true,
    .below_high = true,
    .step = 0.05,
    .help = "the share of the training rows that early stopping sets aside",
};

double stopping_steps(const Spec *spec, double most, double usual)
{
    return spec_is(spec, "early_stopping", "yes") ? MIN(most, usual + spec_number(spec, "patience"))
                                                  : most;
}
