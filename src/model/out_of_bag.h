/* Averages, for each training row, the members of an ensemble whose bags left it out. */
#pragma once

#include "model/type.h"

typedef struct {
    const Design *design;
    Fitted *fitted;
    uint32_t *votes; /* [design row]: the members so far that left it out */
    size_t members;
} OutOfBag;

/* Makes room in `fitted` for `out_of_bag`, and for a trace of its error by ensemble size. */
bool out_of_bag_start(OutOfBag *average, const Design *design, size_t members, Fitted *fitted,
                      Error *error);

/* Takes the next member, in order: its counts from inner_bag(), and its predictions
 * [row][width] for just the rows with a count of 0. */
void out_of_bag_add(OutOfBag *average, const uint32_t *counts, const double *predictions);
