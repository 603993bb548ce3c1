/* Checks of the data themselves for what misleads an evaluation. Of a large table they look at an
 * even sample of the rows. */
#pragma once

#include "base/job.h"
#include "data/dataset.h"

typedef struct {
    Strings alone;                /* features that each give the target away */
    Strings together;             /* otherwise, those of which it is a weighted sum */
    Strings collinear;            /* numeric features that the others all but determine */
    double neighbour_correlation; /* of a numeric target with that of the row before; else NaN */
} Screening;

bool screen_dataset(const Dataset *data, Screening *screening, Job *job, Error *error);
void screening_free(Screening *screening);
