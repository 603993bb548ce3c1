#include "model/loss.h"

#include "model/mean.h"
#include "model/type.h"
#include "num/sort.h"
#include "num/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RUN = 256 };

/* In units of scale: 95% as efficient as least squares where the noise is normal. */
constexpr double HUBER_EPSILON = 1.35;

/* Keeps exp() and its products finite. */
constexpr double GREATEST_SCORE = 600;

const ParamSpec loss_param = {
    .name = "loss",
    .kind = PARAM_CHOICE,
    .initial = "squared",
    .words = PARAM_WORDS("squared", "absolute", "huber", "quantile", "poisson", "gamma", "tweedie"),
    .relevance = FOR_NUMBERS,
    .help = "what it minimises: poisson suits counts, gamma amounts, huber outliers",
};

const ParamSpec loss_quantile = {
    .name = "quantile",
    .kind = PARAM_REAL,
    .initial = "0.5",
    .low = 0,
    .high = 1,
    .above_low = true,
    .below_high = true,
    .step = 0.05,
    .relevance = FOR_NUMBERS,
    .help = "for loss=quantile: the share of targets to lie below the prediction",
};

const ParamSpec loss_power = {
    .name = "power",
    .kind = PARAM_REAL,
    .initial = "1.5",
    .low = 1,
    .high = 2,
    .step = 0.1,
    .relevance = FOR_NUMBERS,
    .help = "for loss=tweedie: variance grows as the mean to this power",
};

/* Of at most RUN rows, without their weights. */
typedef struct {
    double values[RUN], gradients[RUN], hessians[RUN];
} LossTerms;

typedef void LossFunction(const Loss *loss, const double *responses, const double *scores,
                          size_t count, LossTerms *out);

/* r^2 / 2 up to the width, and straight beyond it. */
VECTORISED static void huber_terms(const Loss *loss, const double *responses, const double *scores,
                                   size_t count, LossTerms *restrict out)
{
    const double width = loss->kind == LOSS_SQUARED ? INFINITY : loss->width;
    for (size_t i = 0; i < count; i++) {
        const double excess = scores[i] - responses[i];
        const double clipped = MIN(MAX(excess, -width), width);
        out->values[i] = clipped * (excess - clipped / 2);
        out->gradients[i] = clipped;
        out->hessians[i] = clipped == excess ? 1 : 0;
    }
}

/* (q - 1/2) r + |r| / 2, with sqrt(r^2 + width^2) - width for |r|. Absolute error is twice that. */
VECTORISED static void pinball_terms(const Loss *loss, const double *responses,
                                     const double *scores, size_t count, LossTerms *restrict out)
{
    const double half = loss->kind == LOSS_ABSOLUTE ? 1 : 0.5;
    const double tilt = 0.5 - loss->quantile;
    const double width = loss->width;
    for (size_t i = 0; i < count; i++) {
        const double excess = scores[i] - responses[i];
        const double size = sqrt(excess * excess + width * width + 1e-200);
        const double inverse = 1 / size;
        out->values[i] = tilt * excess + half * (size - width);
        out->gradients[i] = tilt + half * excess * inverse;
        out->hessians[i] = half * (width * inverse) * (width * inverse) * inverse;
    }
}

/* exp(factor * score) */
ALWAYS_INLINE void exponentials(double factor, const double *scores, size_t count, double *out)
{
    vector_fill(1, out, count);
    if (factor != 0) {
        for (size_t i = 0; i < count; i++) {
            out[i] = MIN(factor * scores[i], GREATEST_SCORE);
        }
        vector_exp(out, out, count);
    }
}

/* m^(2-p) / (2-p) - y m^(1-p) / (1-p), where a term whose exponent is 0 has log m for its power. */
VECTORISED static void deviance_terms(const Loss *loss, const double *responses,
                                      const double *scores, size_t count, LossTerms *restrict out)
{
    const double rise = 2 - loss->power;
    const double fall = 1 - loss->power;
    double rising[RUN];
    double falling[RUN];
    exponentials(rise, scores, count, rising);
    exponentials(fall, scores, count, falling);
    const double *first = rise > 0 ? rising : scores;
    const double *second = fall < 0 ? falling : scores;
    const double first_factor = rise > 0 ? 1 / rise : 1;
    const double second_factor = fall < 0 ? 1 / fall : 1;
    for (size_t i = 0; i < count; i++) {
        out->values[i] = first_factor * first[i] - second_factor * responses[i] * second[i];
        out->gradients[i] = rising[i] - responses[i] * falling[i];
        out->hessians[i] = rise * rising[i] - fall * responses[i] * falling[i];
    }
}

static const struct {
    LossFunction *terms;
    double quantile, power; /* NaN for that of the parameter */
    const char *reported;
    double reported_factor;
} losses[] = {
    [LOSS_SQUARED] = {huber_terms, 0, 0, "mse", 2},
    [LOSS_ABSOLUTE] = {pinball_terms, 0.5, 0, "mae", 1},
    [LOSS_HUBER] = {huber_terms, 0, 0, "mae", 1},
    [LOSS_QUANTILE] = {pinball_terms, NAN, 0, "pinball", 1},
    [LOSS_POISSON] = {deviance_terms, 0, 1, "deviance", 2},
    [LOSS_GAMMA] = {deviance_terms, 0, 2, "deviance", 2},
    [LOSS_TWEEDIE] = {deviance_terms, 0, NAN, "deviance", 2},
};

bool spec_has_loss(const Spec *spec)
{
    const ParamSpec *const *param = spec->type->params;
    while (param && *param && *param != &loss_param) {
        param++;
    }
    return param && *param;
}

Loss spec_loss(const Spec *spec)
{
    if (spec_has_loss(spec)) {
        const LossKind kind = (LossKind)(int)spec_value(spec, loss_param.name)->number;
        const double quantile = losses[kind].quantile;
        const double power = losses[kind].power;
        return (Loss){kind, isnan(quantile) ? spec_number(spec, loss_quantile.name) : quantile,
                      isnan(power) ? spec_number(spec, loss_power.name) : power, 0};
    }
    Loss shared = {};
    for (size_t m = 0, seen = 0; m < spec->member_count; m++) {
        const ModelType *type = spec->members[m]->type;
        if (type->encoding == ENCODE_NONE && type->most_members == 0) {
            continue;
        }
        const Loss own = spec_loss(spec->members[m]);
        if (seen++ > 0 && (own.kind != shared.kind || own.quantile != shared.quantile ||
                           own.power != shared.power)) {
            return (Loss){};
        }
        shared = own;
    }
    return shared;
}

void spec_take_loss(Spec *spec, const Spec *from)
{
    if (!spec_has_loss(spec)) {
        return;
    }
    const Loss loss = spec_loss(from);
    Error unused; /* each value was accepted once already */
    spec_set(spec, loss_param.name, loss_name(&loss), &unused);
    if (loss.kind == LOSS_QUANTILE) {
        spec_set(spec, loss_quantile.name, number_exact(loss.quantile).chars, &unused);
    } else if (loss.kind == LOSS_TWEEDIE) {
        spec_set(spec, loss_power.name, number_exact(loss.power).chars, &unused);
    }
}

const char *loss_name(const Loss *loss)
{
    return loss_param.words[loss->kind];
}

static void note_ignored(const Spec *spec, const ParamSpec *param, const char *loss, Strings *notes)
{
    if (notes && !spec_is(spec, loss_param.name, loss) &&
        !text_equal(spec_value(spec, param->name)->text, param->initial)) {
        strings_add(notes, "%s= has no effect without loss=%s", param->name, loss);
    }
}

VECTORISED static bool check_range(const Loss *loss, const Dataset *data, Error *error)
{
    double least = INFINITY;
    const double *target = data->target;
#pragma omp simd reduction(min : least)
    for (size_t row = 0; row < data->rows; row++) {
        least = RUNNING_MIN(target[row], least);
    }
    if (least < 0) {
        return FAIL(error,
                    "loss=%s needs a target that is never negative, but '%s' goes down to %s; "
                    "`filter` those rows out, or use loss=squared",
                    loss_name(loss), data->target_name, number_rounded(least, 4).chars);
    }
    return least > 0 || loss->power < 2 ||
           FAIL(error,
                "loss=%s%s needs a target above 0, but '%s' has zeros; use loss=tweedie power=1.5, "
                "which allows them",
                loss_name(loss), loss->kind == LOSS_TWEEDIE ? " power=2" : "", data->target_name);
}

bool loss_check(const Spec *spec, const Dataset *data, Strings *notes, Error *error)
{
    if (!spec_has_loss(spec)) {
        return true;
    }
    note_ignored(spec, &loss_quantile, "quantile", notes);
    note_ignored(spec, &loss_power, "tweedie", notes);
    const Loss loss = spec_loss(spec);
    if (loss.kind != LOSS_SQUARED && data->task != TASK_REGRESSION) {
        return FAIL(error,
                    "loss=%s is for numbers, but '%s' is taken as classes; use `set loss=squared`, "
                    "or `target task=regression`",
                    loss_name(&loss), data->target_name);
    }
    if (loss_has_log_link(&loss) && data->transform) {
        return FAIL(error, "loss=%s fits on the log scale already; run `target` without transform=",
                    loss_name(&loss));
    }
    return !loss_has_log_link(&loss) || check_range(&loss, data, error);
}

void loss_set_scoring(const Loss *loss, Dataset *data)
{
    data->deviance_power = fmax(loss->power, 1);
    data->pinball_quantile = loss->kind == LOSS_HUBER ? 0.5 : loss->quantile;
}

double loss_evaluate(const Loss *loss, const double *responses, const double *scores,
                     const double *weights, size_t count, double *gradients, double *hessians)
{
    double sum = 0;
    for (size_t first = 0; first < count; first += RUN) {
        const size_t size = MIN(count - first, RUN);
        LossTerms terms;
        losses[loss->kind].terms(loss, responses + first, scores + first, size, &terms);
        if (weights) {
            sum += vector_dot(terms.values, weights + first, size);
            vector_multiply(terms.gradients, weights + first, gradients + first, size);
            vector_multiply(terms.hessians, weights + first, hessians + first, size);
        } else {
            sum += vector_sum(terms.values, size);
            memcpy(gradients + first, terms.gradients, size * sizeof *gradients);
            memcpy(hessians + first, terms.hessians, size * sizeof *hessians);
        }
    }
    return sum;
}

VECTORISED double loss_floor(const Loss *loss, const double *responses, const double *weights,
                             size_t count)
{
    double sum = 0;
    for (size_t first = 0; loss_has_log_link(loss) && first < count; first += RUN) {
        const size_t size = MIN(count - first, RUN);
        double scores[RUN];
        LossTerms terms;
        for (size_t i = 0; i < size; i++) {
            scores[i] = MAX(responses[first + i], DBL_MIN);
        }
        vector_log(scores, scores, size);
        deviance_terms(loss, responses + first, scores, size, &terms);
        for (size_t i = 0; i < size; i++) {
            terms.values[i] = responses[first + i] > 0 ? terms.values[i] : 0;
        }
        sum += weights ? vector_dot(terms.values, weights + first, size)
                       : vector_sum(terms.values, size);
    }
    return sum;
}

double loss_degree(const Loss *loss)
{
    return loss->quantile > 0 ? 1 : 2 - loss->power;
}

ResponseScale loss_standardise(const Loss *loss, const Design *design, double *responses)
{
    if (!loss_has_log_link(loss)) {
        return design_standardise_response(design, responses);
    }
    const double mean = sample_mean(design->data, &design->sample, design->data->response);
    design_read_response(design, 0, design->sample.size, responses);
    vector_scale(mean >= DBL_MIN ? 1 / mean : 0, responses, design->sample.size);
    return (ResponseScale){0, mean >= DBL_MIN ? mean : 0};
}

bool loss_start(const Loss *loss, const double *responses, const double *weights, size_t count,
                double *score, Error *error)
{
    if (loss->kind == LOSS_SQUARED || loss_has_log_link(loss)) {
        const double mean = weights
                                ? vector_dot(responses, weights, count) / vector_sum(weights, count)
                                : vector_sum(responses, count) / (double)count;
        *score = loss_has_log_link(loss) ? fmax(log(mean), -GREATEST_SCORE) : mean;
        return true;
    }
    double *values = mem_array(2 * count, sizeof *values, error);
    if (!values) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        values[kept] = responses[i];
        values[count + kept] = weights ? weights[i] : 1;
        kept += values[count + kept] > 0;
    }
    *score = select_weighted_quantile(values, weights ? values + count : nullptr, kept,
                                      loss->quantile > 0 ? loss->quantile : 0.5);
    free(values);
    return true;
}

/* The scale s that is fitted along with the model (Owen, 2007) has mean(min(r^2, (1.35 s)^2)) =
 * s^2. Each turn solves that for the rows that the last one clipped, and can only clip more. Where
 * about half the residuals are 0 there is no such scale, and a small one stands in. */
void loss_fit_width(Loss *loss, const double *residuals, const double *weights, size_t count)
{
    double width = INFINITY;
    double least = 0;
    for (int turn = 0; turn < 100; turn++) {
        double total = 0, clipped = 0, squares = 0;
#pragma omp simd reduction(+ : total, clipped, squares)
        for (size_t i = 0; i < count; i++) {
            const double weight = weights ? weights[i] : 1;
            const bool inside = fabs(residuals[i]) <= width;
            total += weight;
            clipped += inside ? 0 : weight;
            squares += inside ? weight * residuals[i] * residuals[i] : 0;
        }
        const double next = sqrt(squares / (total / (HUBER_EPSILON * HUBER_EPSILON) - clipped));
        least = turn == 0 ? fmax(1e-9 * next, 1e-100) : least;
        const bool settled = !(next < 0.999999 * width && next > least);
        width = fmax(fmin(next, width), least);
        if (settled) {
            break;
        }
    }
    loss->width = width;
}

void loss_exponentiate(double *scores, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        scores[i] = scores[i] < -GREATEST_SCORE  ? -GREATEST_SCORE
                    : scores[i] > GREATEST_SCORE ? GREATEST_SCORE
                                                 : scores[i];
    }
    vector_exp(scores, scores, count);
}

Loss loss_watched(const Loss *loss)
{
    return loss->kind == LOSS_HUBER ? (Loss){.kind = LOSS_ABSOLUTE, .quantile = 0.5} : *loss;
}

double loss_reported(const Loss *loss, double mean, double unit)
{
    const Loss watched = loss_watched(loss);
    return losses[loss->kind].reported_factor * mean * pow(unit, loss_degree(&watched));
}

const char *loss_reported_name(const Loss *loss)
{
    return losses[loss->kind].reported;
}
