/* Every kind of model and every parameter, and specs made from their names. */
#pragma once

#include "model/type.h"

extern const ModelType *const model_types[]; /* NULL-ended */

const ModelType *model_type_find(const char *name, Error *error);

/* The parameters that every model takes; NULL-ended. */
const ParamSpec *const *common_params(void);

Spec *spec_new(const ModelType *type);
Spec *spec_parse(const char *text, Error *error); /* NAME [SPEC...] [PARAM=VALUE...] */

/* The model that ignores the features, against which the others are judged. */
Spec *spec_baseline(void);
bool spec_is_baseline(const Spec *spec);

/* Whether it or a member is the baseline with forecast=naive. */
bool spec_is_naive(const Spec *spec);
