/* Making a Tree of what pruning leaves of a draft. */
#pragma once

#include "model/tree/grow.h"

typedef struct {
    Tree *tree;
    Arena *arena; /* for the tree */
    bool with_facts;
    double *importances;   /* [column], to add to; or NULL */
    double *squared_error; /* of the draft's rows, to add to; or NULL */
} TreeOutput;

/* `kept` is from draft_prune(). */
bool draft_finish(const Draft *draft, const bool *kept, const TreeOutput *output, Error *error);
