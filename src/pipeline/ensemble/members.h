/* The specs of an ensemble of different models. */
#pragma once

#include "pipeline/member.h"

enum { MEMBER_LIMIT = 64 };

typedef struct {
    size_t count;
    Spec *specs[MEMBER_LIMIT];
} MemberSpecs;

/* Those that the ensemble names or else the `usual` ones, a NULL-ended list; see member_spec(). */
MemberSpecs member_specs(const Spec *ensemble, const char *const *usual);
void member_specs_free(MemberSpecs *members);

/* A spec's text, in the arena, which the caller checks. */
const char *member_name(const Spec *spec, Arena *arena);

/* Adds the grid `members`. The weights add up to `total`. */
void members_describe(const char *const *names, const double *weights, double total, size_t count,
                      Report *report);
