/* Whether new rows lack a feature far more often than the training rows did. */
#pragma once

#include "pipeline/io/trained_model.h"

/* The share of training rows that lack each feature; the caller frees them. A model file records
 * only whether any did, and gives NaN if so. */
double *missing_shares(const TrainedModel *trained);

bool missing_has_risen(double trained_share, size_t missing, size_t rows);
