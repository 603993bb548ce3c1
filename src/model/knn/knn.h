/* A fitted k-nearest-neighbours model. One search for the largest k serves every smaller one. */
#pragma once

#include "model/knn/neighbours.h"
#include "model/type.h"

typedef struct {
    size_t count;
    double *points;    /* [point][column]: the training rows, times `unit` */
    double *responses; /* [point] */
    uint32_t *repeats; /* [point], or NULL */
    double *weights;   /* [point]: of each repeat's vote; or NULL */
    double unit;       /* a power of two, so that it changes no comparison */
    bool by_distance;
    size_t variants;
    double *sizes;     /* [variant]: n_neighbors */
    uint32_t *by_size; /* the variants, smallest first */
    size_t spare;
    NeighbourIndex index;
} Knn;

/* Its searches find `spare` more neighbours than the largest variant needs. */
bool knn_fit(const FitInput *input, size_t spare, Fitted *fitted, Error *error);

/* Design rows as points. */
bool knn_read_points(const Design *design, double unit, size_t first, size_t count, double *out,
                     Job *job, Error *error);

/* Hands each design row's `index.wanted` neighbours to `take`, on any thread. */
typedef void NeighbourTaker(void *context, size_t row, Neighbour *found);
bool knn_search(const Knn *knn, const Design *design, NeighbourTaker *take, void *context, Job *job,
                Error *error);

/* Writes every variant's prediction for a design row, from its `count` nearest neighbours. */
void knn_vote(const Knn *knn, const Neighbour *found, size_t count, size_t classes,
              const Output *output, size_t row);

bool knn_predict(const void *state, const Design *design, const Output *output, Job *job,
                 Error *error);
