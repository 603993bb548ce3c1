/* What all the trees of one fit are grown from. Rows are the design's. */
#pragma once

#include "model/tree/entropy.h"
#include "model/tree/ranks.h"

typedef struct {
    const Design *design;
    size_t rows, column_count, class_count;
    RankedColumn *columns;
    double *responses; /* in `unit`s; or classes */
    double unit;
    Entropies *entropies; /* NULL unless entropy is the criterion */
    bool at_random;       /* thresholds are drawn, so numbers are left unranked */
    double fixed_point;   /* see below; 0 without real weights */
} Training;

/* Exact splits need whole counts, so real weights are in fixed point. This many stand for a row of
 * the mean weight. */
double training_fixed_point(const Design *design);

static inline double training_row_count(const Training *training)
{
    return MAX(training->fixed_point, 1);
}

/* Turns repeats[design row] into those counts, in place. */
void training_weigh(const Training *training, uint32_t *repeats);

bool training_read(Training *training, const FitInput *input, bool entropy, bool at_random,
                   Arena *arena, Error *error);
