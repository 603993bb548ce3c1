/* The stack that suits a table, by its size and shape alone. */
#pragma once

#include "pipeline/ensemble/members.h"

typedef enum { EFFORT_QUICK, EFFORT_NORMAL, EFFORT_BEST } Effort;

typedef struct {
    Spec *stack;                      /* the plainest member first; the caller frees it */
    const char *labels[MEMBER_LIMIT]; /* static: a few words for each member */
} Recipe;

Recipe recipe_for(const Dataset *data, Effort effort);

/* Gives the members a model's loss, unless that is squared error. Those that take none go. */
void recipe_take_loss(Recipe *recipe, const Spec *from);

/* A given stack, with its usual members named if it names none. */
Recipe recipe_of(const Spec *stack, Task task);

/* A cheap single model that shows whether a feature is of use. The caller frees it. */
Spec *recipe_probe();
