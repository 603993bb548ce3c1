/* Splits inside one fit. A group, and so a row with its noisy copies, stays on one side, and so do
 * the repeats of a row. */
#pragma once

#include "data/split.h"

/* Holds out about `fraction` of the sample: the latest rows where there are times, else random
 * ones, keeping class shares. Both sides are rows of the dataset, with their counts. Fails if
 * either side would be empty. */
bool inner_split(const Dataset *data, const Sample *sample, double fraction, uint64_t seed,
                 Arena *arena, Split *split, Error *error);

typedef struct {
    size_t count;
    Split *splits;
} InnerFolds;

/* Up to `wanted` folds that keep class shares; none where the sample has a single row, group or
 * time. Each row is held out once. But where there are times, each fold trains on what came before
 * it, so that the earliest rows are never held out. */
bool inner_folds(const Dataset *data, const Sample *sample, size_t wanted, uint64_t seed,
                 Arena *arena, InnerFolds *folds, Error *error);

/* Draws about `draws` rows with replacement, out of sample_total(), by group or block of time if
 * there are any. counts[i] is how often the
 * sample's i-th row came, its own count included. At least one row comes. */
bool inner_bag(const Dataset *data, const Sample *sample, size_t draws, uint64_t seed,
               uint32_t *counts, Error *error);

/* The rows that a bag drew, with their counts, or else those that it left out. */
bool inner_bag_rows(const Sample *sample, const uint32_t *counts, bool drawn, Arena *arena,
                    Sample *side, Error *error);
