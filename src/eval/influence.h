/* Metrics that are not sums over rows, with the influence of each batch: by how much the score
 * would rise, to first order, if the batch counted twice. */
#pragma once

#include "eval/batches.h"

typedef struct {
    double score; /* NaN if it is undefined */
    double batches[BATCH_LIMIT];
} Influence;

/* auc, ks and average_precision. Rows are ranked only against those of their own split, since
 * different fits put their scores on different scales. Start from {0}. */
typedef struct {
    struct RankedClass *classes;
    size_t class_count, size, capacity;
    struct RankedRow *rows;
} RankInfluence;

bool ranks_add(RankInfluence *ranks, const Dataset *data, const BatchedRows *rows, Error *error);
void ranks_finish(const RankInfluence *ranks, const Batches *batches, Influence *auc, Influence *ks,
                  Influence *average_precision);
void ranks_free(RankInfluence *ranks);

/* medae. Start from {0}. */
typedef struct {
    double *residuals, *weights; /* the second may be NULL */
    uint8_t *batches;
    size_t size, residual_capacity, weight_capacity, batch_capacity;
} MedianInfluence;

bool median_add(MedianInfluence *median, const BatchedRows *rows, Error *error);
bool median_finish(const MedianInfluence *median, Influence *medae, Error *error);
void median_free(MedianInfluence *median);
