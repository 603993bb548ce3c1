/* A fitted stack: each member's fits to the inner folds, and the weights that blend them. */
#pragma once

#include "pipeline/ensemble/members.h"

/* A member predicts the mean of its fits. One with no weight keeps none. */
typedef struct {
    size_t count;
    Member *fits;
} MemberFits;

typedef struct {
    size_t count;
    double weights[MEMBER_LIMIT];
    MemberFits members[MEMBER_LIMIT];
    const char *names[MEMBER_LIMIT];
} Stack;

enum { STACK_FOLD_LIMIT = 100 };

MemberSpecs stack_member_specs(const Spec *spec, Task task);

bool stack_fit(const FitInput *input, Fitted *fitted, Error *error);
