/* The nearest match to a misspelt name. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Start from {.typed = word}, then offer every valid name. */
typedef struct {
    const char *typed;
    const char *nearest; /* NULL while nothing is close */
    size_t distance;
} Suggestion;

void suggest_offer(Suggestion *suggestion, const char *name);

/* "no NOUN 'typed'; did you mean 'nearest'?", or "no NOUN 'typed'; WAY_OUT" if none is close. */
void suggest_error(const Suggestion *suggestion, const char *noun, const char *way_out,
                   Error *error);

/* The position of `typed` in a NULL-ended list, or an error that suggests or lists the words. */
bool suggest_choose(const char *typed, const char *const *words, const char *noun, size_t *index,
                    Error *error);
