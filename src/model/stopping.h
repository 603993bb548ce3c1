/* The parameters of early stopping, for every model that improves step by step. */
#pragma once

#include "base/param.h"

extern const ParamSpec stopping_switch, stopping_patience, stopping_fraction;

#define STOPPING_PARAMS &stopping_switch, &stopping_patience, &stopping_fraction
