/* The parameters of early stopping, for every model that improves step by step. */
#pragma once

#include "model/spec.h"

extern const ParamSpec stopping_switch, stopping_patience, stopping_fraction;

#define STOPPING_PARAMS &stopping_switch, &stopping_patience, &stopping_fraction

/* For estimates: how many of `most` steps a fit runs, if the best is usually the `usual`-th. */
double stopping_steps(const Spec *spec, double most, double usual);
