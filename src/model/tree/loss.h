/* What boosting minimises: one of model/loss.h, or the log loss of two classes or of many. */
#pragma once

#include "model/loss.h"
#include "model/type.h"

typedef struct {
    size_t rows;
    size_t label_count; /* the classes in training; 0 for regression */
    uint32_t *labels;
    size_t sum_count; /* scores for each row: 1, or one for each of more than two classes */
    double *starts;   /* [sum]: the best constant scores */
    double unit;
    Loss regression;
    double *weights; /* [design row]: of each of its repeats; NULL without real weights */
    double
        *learning; /* [design row]: those times its repeats; NULL for squared error and classes */
    double *residuals;   /* [design row], for huber alone */
    double *responses;   /* [design row]: in `unit`s, or a place in `labels` */
    double *scores;      /* [sum][design row] */
    double *normalisers; /* [design row]: ln of the sum of exp(score), for many classes */
} BoostLoss;

/* `labels` and `starts` come from `lasting`. Rows with no repeats have no say in the starts. */
bool boost_loss_start(BoostLoss *loss, const Spec *spec, const Design *design,
                      const uint32_t *repeats, Arena *lasting, Arena *arena, Error *error);

/* Otherwise each row's is 1. */
static inline bool boost_loss_has_hessians(const BoostLoss *loss)
{
    return loss->label_count > 0 || loss->weights || loss_has_log_link(&loss->regression);
}

/* Call it once the scores have changed, before either function below. */
bool boost_loss_refresh(BoostLoss *loss, Job *job, Error *error);

/* Minus the first derivative by one of the scores and, if it has them, the second: of `count`
 * rows from `first` on, with their weights. Where a loss is straight in parts, 1 stands in. */
void boost_loss_derivatives(const BoostLoss *loss, size_t sum, size_t first, size_t count,
                            double *residuals, double *hessians);

/* The mean over the rows, with these repeats, in units that suit comparing rounds. */
double boost_loss_mean(const BoostLoss *loss, const uint32_t *repeats);

/* Such a mean in the target's units, and its name. */
double boost_loss_reported(const BoostLoss *loss, double mean);
const char *boost_loss_name(const BoostLoss *loss);
