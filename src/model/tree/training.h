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
} Training;

bool training_read(Training *training, const FitInput *input, bool entropy, bool at_random,
                   Arena *arena, Error *error);
