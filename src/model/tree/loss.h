/* What boosting minimises: squared error, or the log loss of two classes or of many. */
#pragma once

#include "model/type.h"

typedef struct {
    size_t rows;
    size_t label_count; /* the classes in training; 0 for regression */
    uint32_t *labels;
    size_t sum_count; /* scores for each row: 1, or one for each of more than two classes */
    double *starts;   /* [sum]: the best constant scores */
    double unit;
    double *responses;   /* [design row]: in `unit`s, or a place in `labels` */
    double *scores;      /* [sum][design row] */
    double *normalisers; /* [design row]: ln of the sum of exp(score), for many classes */
} Loss;

/* `labels` and `starts` come from `lasting`. Rows with no repeats have no say in the starts. */
bool loss_start(Loss *loss, const Design *design, const uint32_t *repeats, Arena *lasting,
                Arena *arena, Error *error);

/* Call it once the scores have changed, before either function below. */
bool loss_refresh(Loss *loss, Job *job, Error *error);

/* Minus the first derivative by one of the scores and, for classes, the second: of `count`
 * rows from `first` on. */
void loss_derivatives(const Loss *loss, size_t sum, size_t first, size_t count, double *residuals,
                      double *hessians);

/* The mean over the rows, with these repeats, in `unit`s squared. */
double loss_mean(const Loss *loss, const uint32_t *repeats);
