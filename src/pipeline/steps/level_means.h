/* Each level's mean of some values, shrunk towards that of a typical rare level. */
#pragma once

#include "data/dataset.h"

typedef struct {
    const Dataset *data; /* for its weights */
    const int32_t *codes;
    size_t slots;
    double least_strength;

    /* The prior: an unseen level's value, and how many rows it counts for. */
    double typical, strength;
} LevelMeans;

/* Sets every slot of the table to the prior, and takes that from the rows' `rest`. */
void level_means_start(const LevelMeans *levels, const Sample *rows, double *table, double *rest);

/* `rest` is what the table leaves of the values, before and after. With `sets_prior` the prior is
 * estimated afresh. */
bool level_means_update(LevelMeans *levels, const Sample *rows, bool sets_prior, double *table,
                        double *rest, Error *error);
