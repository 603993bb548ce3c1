/* What every linear model fits to: an intercept and a weight for each column. */
#pragma once

#include "model/type.h"
#include "num/matrix.h"

/* One set of weights gives a number, or the log odds of the second of two classes. More classes
 * have a set each. A class that had no training rows has an infinite intercept. */
typedef struct {
    size_t columns, sets, variants;
    double *weights; /* [variant][set][1 + column] */
    bool log_link;   /* the number is the log of the prediction */
} Predictor;

/* Makes zeroed weights the fit's state and its coefficients. */
Predictor *predictor_new(const FitInput *input, Fitted *fitted, Error *error);

static inline double *predictor_weights(const Predictor *predictor, size_t variant, size_t set)
{
    return predictor->weights + (variant * predictor->sets + set) * (predictor->columns + 1);
}

/* Of a single set: a column for each variant. */
static inline Matrix predictor_slopes(const Predictor *predictor)
{
    return (Matrix){predictor->weights + 1, predictor->columns, predictor->variants,
                    predictor->columns + 1};
}

/* Spreads each row's log odds, in place, into the probabilities of two classes. */
void predictor_spread_odds(double *values, size_t rows);

bool predictor_predict(const void *state, const Design *design, const Output *output, Job *job,
                       Error *error);
void predictor_archive(void **state, const Spec *spec, const Design *design, Archive *archive,
                       Arena *arena);

/* For a state that starts with a predictor and has more. */
void predictor_archive_in_place(Predictor *predictor, const Design *design, Archive *archive,
                                Arena *arena);

/* The least and greatest variance among the columns that vary, an indicator's counting as 1: what
 * a range of penalties has to suit. */
void predictor_variances(const Design *design, double *least, double *most);
