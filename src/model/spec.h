/* A kind of model with a value for each of its parameters: "ridge alpha=10 degree=2". */
#pragma once

#include "base/param.h"
#include "data/dataset.h"

typedef struct ModelType ModelType;

typedef struct Spec {
    const ModelType *type;
    const ParamSpec *const *common; /* that every model takes; NULL-ended */
    ParamValue *values;             /* the type's own, then the common ones */
    size_t value_count;
    struct Spec **members;
    size_t member_count;
} Spec;

bool model_type_suits(const ModelType *type, Task task);

Spec *spec_without_members(const ModelType *type, const ParamSpec *const *common);
Spec *spec_copy(const Spec *spec);
void spec_free(Spec *spec); /* NULL is allowed */

/* Appends text that parses back to it, naming only what differs from the defaults. */
void spec_format(const Spec *spec, Text *text);
char *spec_text(const Spec *spec); /* the same; the caller frees it */

/* For a sentence: the same, but "stack of 6 models" where that would be long. */
void spec_format_label(const Spec *spec, Text *text);
char *spec_label(const Spec *spec);

/* Equal, but for the parameter `except`, which may be NULL. */
bool spec_equal(const Spec *a, const Spec *b, const char *except);
bool spec_same_preprocessing(const Spec *a, const Spec *b);

/* Refuses a model, or a member, that does not do this task. The second, which that includes,
 * refuses a common parameter that has been set but is for the other task. */
bool spec_check_task(const Spec *spec, Task task, Error *error);
bool spec_check_common(const Spec *spec, Task task, Error *error);

/* Whether its class scores are probabilities, and do not only rank. */
bool spec_gives_probabilities(const Spec *spec);
/* Whether it or a member has impute=drop. */
bool spec_drops_rows(const Spec *spec);

/* The parameters that can be set, in order; NULL past the last. An ensemble of one kind of member
 * also answers to that member's own parameters, here and below. */
const ParamSpec *spec_param_at(const Spec *spec, size_t index);
const ParamSpec *spec_param(const Spec *spec, const char *name, Error *error);
bool spec_set(Spec *spec, const char *name, const char *text, Error *error);

/* These take the name of a parameter that it has. */
const ParamValue *spec_value(const Spec *spec, const char *name);
double spec_number(const Spec *spec, const char *name); /* NaN for a special value */
size_t spec_count(const Spec *spec, const char *name, size_t fallback);
bool spec_is(const Spec *spec, const char *name, const char *word); /* "yes" for a switch */

/* The spec whose type names the complexity parameter: itself or its member. NULL if none does. */
const Spec *spec_complexity_owner(const Spec *spec);
