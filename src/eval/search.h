/* Searching for a model's best parameters, and estimating what the search itself is worth. */
#pragma once

#include "eval/sweep.h"

/* The parameters to vary, and the values of each. Start from {0}. */
typedef struct {
    Strings params;
    Strings *values;
} SearchSpace;

Strings *space_add(SearchSpace *space,
                   const char *param); /* an empty list for the caller to fill */
void space_free(SearchSpace *space);

/* The complexity parameter, and the one that most often matters beside it. */
bool space_default(SearchSpace *space, const Spec *spec, const Dataset *data, Job *job,
                   Error *error);

/* Every combination or, unless it is 0, a random `sample` of them. */
bool space_candidates(const SearchSpace *space, const Spec *base, size_t sample, uint64_t seed,
                      Candidates *candidates, Error *error);

typedef struct {
    const SearchSpace *space;
    const Candidates *candidates;
    const Metric *metric;
    bool simplest; /* the one-standard-error rule */
} Search;

/* The winner's position; fails, with the first candidate's reason, if none has a score. */
bool search_choose(const Search *search, const Evaluations *results, size_t *winner, Error *error);

/* The scheme whose splits judge the search: the same, unless it has too many to search inside. */
Scheme search_outer_scheme(const Scheme *scheme, const Dataset *data);

/* Searches inside each training set of the study's plan, and scores each winner on the rows that
 * its search never saw. Fills winners[split]. */
Evaluation *search_nested(const Search *search, const Study *outer, size_t *winners, Job *job,
                          Error *error);
