/* What `tree` and `forest` share: their parameters, and growing a grown tree as those ask. */
#pragma once

#include "model/tree/finish.h"
#include "model/tree/prune.h"

extern const ParamSpec cart_splitter, cart_criterion, cart_max_depth, cart_min_samples_split,
    cart_min_samples_leaf, cart_ccp_alpha, cart_prune;

#define CART_PARAMS                                                                                \
    &cart_criterion, &cart_max_depth, &cart_min_samples_split, &cart_min_samples_leaf,             \
        &cart_ccp_alpha, &cart_prune, &cart_splitter

bool cart_read(Training *training, const FitInput *input, Arena *arena, Error *error);
bool cart_splits_at_random(const Spec *spec);
Limits cart_limits(const Spec *spec, const Design *design);
size_t cart_max_features(const Spec *spec, double columns, bool classes);
Pruning cart_pruning(const Spec *spec);

/* Grows a grown tree on the rows with these repeats, first setting aside pruning->pruning_set if
 * the method needs one. */
bool cart_grow(GrownTree *grown, const Training *training, const uint32_t *repeats,
               const Limits *limits, Pruning *pruning, uint64_t seed, Job *job, Arena *arena,
               Error *error);

/* Prunes a grown tree and makes a tree of it. */
bool cart_finish(const GrownTree *grown, const Pruning *pruning, const TreeOutput *output, Job *job,
                 Error *error);

/* The `prepare` hook. Random thresholds need nothing sorted. */
bool cart_prepare(const PrepareInput *input, Arena *arena, const void **shared, Error *error);

/* The `range` hook, for the parameters above. */
bool cart_range(const FitInput *input, const char *param, double *low, double *high, Error *error);

/* Rough seconds to grow one tree on `rows` distinct rows, trying so many columns in each node. */
double cart_cost(const Spec *spec, const Workload *load, double rows, double columns);
