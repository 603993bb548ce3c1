/* The fitted state of `tree`, `forest` and `boost`: some trees, and how to combine them. */
#pragma once

#include "model/tree/nodes.h"
#include "model/type.h"

typedef enum {
    COMBINE_NONE, /* each variant is one tree */
    COMBINE_MEAN,
    COMBINE_SUM, /* onto `starts`; for classes the sums are log odds */
} Combine;

typedef struct {
    Combine combine;
    Tree *trees;
    size_t tree_count;
    size_t *ends; /* [variant]: it uses the trees before this one */
    size_t variants;
    double unit;        /* of the leaves' values */
    double fixed_point; /* as in Training, for the nodes' stats */
    bool log_link;      /* the sum is the log of the prediction, in `unit`s */

    /* For COMBINE_SUM. Tree t adds to sum t mod sum_count. Two classes need just one sum. */
    double *starts;
    size_t sum_count;
    uint32_t *labels; /* the classes that the training rows had */
    size_t label_count;
} TreeEnsemble;

/* Makes it the state of `fitted`, with blank trees, and room for importances if they are wanted.
 * A variant of an ensemble has `round_trees` for each of its n_estimators. */
TreeEnsemble *tree_ensemble_new(Combine combine, const FitInput *input, size_t round_trees,
                                Fitted *fitted, Error *error);

/* Hooks of ModelType. */
bool tree_ensemble_predict(const void *state, const Design *design, const Output *output, Job *job,
                           Error *error);
void tree_ensemble_archive(void **state, const Spec *spec, const Design *design, Archive *archive,
                           Arena *arena);
void tree_ensemble_describe(const void *state, const Design *design, Report *report);
