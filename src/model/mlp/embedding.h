/* A network's first stage, which turns each feature into a short learned vector: a piecewise-linear
 * function of a number (Gorishniy, Rubachev and Babenko, 2022), or one vector for each level.
 *
 * Both are a look-up in one table, whose rows are the knots and the levels. A cell is held as its
 * position there, and lies between two rows unless it is whole. */
#pragma once

#include "base/archive.h"
#include "model/design.h"

enum { EMBEDDING_SIZE_LIMIT = 16, EMBEDDING_BIN_LIMIT = 64 };

/* One number, or all the indicators of one category. */
typedef struct {
    size_t column, indicators; /* the design's first; and 0 for a number */
    size_t first_row, rows;    /* of the table */
    double centre, spread;     /* of a number */
    float *knots;              /* [row]: ascending quantiles of it, once clipped */
} EmbeddedFeature;

typedef struct {
    size_t size; /* of each vector */
    size_t feature_count, rows;
    EmbeddedFeature *features;
} Embedding;

/* Finds the design's features. A number gets its knots from either of the next two. */
bool embedding_start(Embedding *embedding, const Design *design, size_t size, Arena *arena,
                     Error *error);
bool embedding_place_knots(Embedding *embedding, const Design *design, size_t bins, Arena *arena,
                           Error *error);
void embedding_archive(Embedding *embedding, Archive *archive, Arena *arena);

/* Turns cells[row][design column] into positions[row][feature]. */
void embedding_locate(const Embedding *embedding, const double *cells, size_t rows, size_t columns,
                      float *positions);

/* The table has as many numbers as there are weights, and one spare row. */
static inline size_t embedding_weight_count(const Embedding *embedding)
{
    return embedding->rows * embedding->size;
}

void embedding_initialise(const Embedding *embedding, uint64_t seed, float *weights);

/* Writes the table, and from it vectors[row][feature][size]. */
void embedding_forward(const Embedding *embedding, const float *weights, const float *positions,
                       size_t rows, float *table, float *vectors);

/* Adds to `gradient` what follows from the loss's slopes by those vectors. `table` is scratch. */
void embedding_backward(const Embedding *embedding, const float *positions, const float *slopes,
                        size_t rows, float *table, float *gradient);
