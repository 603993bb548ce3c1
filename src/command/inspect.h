/* What the panes ask about a state's model and scores. Each answer is quick. */
#pragma once

#include "command/state.h"

typedef struct {
    const char *name, *summary;
    bool current;
} ModelFacts;

/* The index-th model that suits the task; false past the last. */
bool inspect_model(const State *state, size_t index, ModelFacts *facts);

typedef struct {
    const ParamSpec *spec;
    const char *value;
    bool changed; /* from its default */
    bool dial;    /* it is the complexity parameter */
} ParamFacts;

/* The index-th parameter of the current model; false past the last. */
bool inspect_param(const State *state, size_t index, ParamFacts *facts);

bool inspect_same_kind(const State *a, const State *b); /* of model */
bool inspect_has_dial(const State *state);
void inspect_spec(const State *state, Text *text); /* "ridge alpha=10" */
const char *inspect_metric(const State *state);
