/* What a model of numbers minimises, written once for the linear models, boost and mlp. A loss is
 * a function of the response and of a score: the prediction or, under a log link, its logarithm. */
#pragma once

#include "model/design.h"
#include "model/spec.h"

extern const ParamSpec loss_param, loss_quantile, loss_power;

#define LOSS_PARAMS &loss_param, &loss_quantile, &loss_power

typedef enum {
    LOSS_SQUARED,
    LOSS_ABSOLUTE,
    LOSS_HUBER,
    LOSS_QUANTILE,
    LOSS_POISSON,
    LOSS_GAMMA,
    LOSS_TWEEDIE,
} LossKind;

/* {} is squared error. */
typedef struct {
    LossKind kind;
    double quantile; /* that it aims at; 0 if that is the mean, or under huber something between */
    double power;    /* of a deviance, which has a log link; else 0 */
    double width;    /* of huber's quadratic part, or by which a quantile's corner is rounded off */
} Loss;

/* Its own or else, of an ensemble, the one that its members share, a baseline aside. Squared error
 * if it has none. */
Loss spec_loss(const Spec *spec);

bool spec_has_loss(const Spec *spec); /* of its own */

/* Gives the first the loss of the second, if it has one. */
void spec_take_loss(Spec *spec, const Spec *from);

const char *loss_name(const Loss *loss);

static inline bool loss_has_log_link(const Loss *loss)
{
    return loss->power > 0;
}

/* Refuses a target that the model's own loss cannot take. `notes` learns of a setting that it
 * ignores, unless that is NULL. */
bool loss_check(const Spec *spec, const Dataset *data, Strings *notes, Error *error);

/* Sets what deviance, pinball and the baseline go by. */
void loss_set_scoring(const Loss *loss, Dataset *data);

/* Returns the weighted sum of the rows' losses: half a squared error, an absolute error, a pinball
 * loss, or half a deviance plus loss_floor(). Writes their weighted first and second derivatives
 * by the score. `weights` may be NULL, and `gradients` may be `scores`. The second derivative is 0
 * where the loss is straight. */
double loss_evaluate(const Loss *loss, const double *responses, const double *scores,
                     const double *weights, size_t count, double *gradients, double *hessians);

/* That sum for perfect predictions. */
double loss_floor(const Loss *loss, const double *responses, const double *weights, size_t count);

/* Multiplying responses and predictions by k multiplies the loss by k to this power. */
double loss_degree(const Loss *loss);

/* Writes the responses in units that suit a solver: standardised or, under a log link, divided by
 * their mean. A prediction in those units is then worth mean + sd * itself. */
ResponseScale loss_standardise(const Loss *loss, const Design *design, double *responses);

/* The best constant score, or for huber the median. `weights` may be NULL, and some may be 0. */
bool loss_start(const Loss *loss, const double *responses, const double *weights, size_t count,
                double *score, Error *error);

/* Sets huber's width to 1.35 times the scale of these residuals. */
void loss_fit_width(Loss *loss, const double *residuals, const double *weights, size_t count);

/* From scores to predictions under a log link, in place. */
void loss_exponentiate(double *scores, size_t count);

/* What compares rounds or epochs: the loss itself, but absolute error for huber, whose width
 * changes between them. */
Loss loss_watched(const Loss *loss);

/* For a trace: what a mean of that, less its floor, is in the target's units; and its name. */
double loss_reported(const Loss *loss, double mean, double unit);
const char *loss_reported_name(const Loss *loss);
