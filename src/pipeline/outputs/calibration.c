/* Maps each class's score to the share of out-of-fold rows with such a score that had the class.
 * Beyond two classes each is taken against the rest, and they are then scaled to sum to 1. */
#include "pipeline/cross_fit.h"
#include "pipeline/outputs/sigmoid.h"

#include <math.h>

static const ParamSpec calibrate = {
    .name = "calibrate",
    .kind = PARAM_CHOICE,
    .initial = "none",
    .words = PARAM_WORDS("none", "sigmoid", "isotonic"),
    .help = "corrects the probabilities, or gives some; isotonic needs thousands of rows",
    .relevance = FOR_CLASSES,
};

/* A sigmoid, or with any points the lines that join them. */
typedef struct {
    Sigmoid sigmoid;
    size_t points;
    double *scores, *shares;
} Curve;

typedef struct {
    Curve *curves; /* [class]; of two, the second's alone */
} Calibration;

static size_t curve_count(const Dataset *data)
{
    return data->class_count == 2 ? 1 : data->class_count;
}

static bool acts(const Spec *spec, const Dataset *data)
{
    return data->class_count > 0 && !spec_is(spec, calibrate.name, "none");
}

/* Pools adjacent violators, in place, and puts each pool's share at its mean score. One row more
 * of the other kind at each end keeps the shares off 0 and 1. */
static bool fit_isotonic(const ClassScores *rows, Curve *curve, Arena *arena, Error *error)
{
    double *scores = rows->scores, *shares = rows->labels, *weights = rows->weights;
    const double unit = rows->total / (double)rows->count;
    for (size_t end = 0; end < 2; end++) {
        const size_t i = end ? rows->count - 1 : 0;
        shares[i] = (shares[i] * weights[i] + (end ? 0 : unit)) / (weights[i] + unit);
        weights[i] += unit;
    }
    size_t pools = 0;
    for (size_t i = 0; i < rows->count;) {
        const double value = scores[i];
        double score = value, weight = 0, members = 0;
        for (const size_t first = i; i < rows->count && (i == first || scores[i] == value); i++) {
            weight += weights[i];
            members += weights[i] * shares[i];
        }
        for (; pools > 0 && shares[pools - 1] * weight >= members; pools--) {
            score +=
                (scores[pools - 1] - score) * weights[pools - 1] / (weight + weights[pools - 1]);
            members += shares[pools - 1] * weights[pools - 1];
            weight += weights[pools - 1];
        }
        scores[pools] = score;
        weights[pools] = weight;
        shares[pools++] = members / weight;
    }
    *curve = (Curve){.points = pools,
                     .scores = arena_copy(arena, scores, pools, sizeof *scores),
                     .shares = arena_copy(arena, shares, pools, sizeof *shares)};
    return arena_ok(arena, error);
}

static bool learn(const StageInput *input, void *state, Arena *arena, Error *error)
{
    const Dataset *data = input->rows.data;
    Curve *curves = ((Calibration *)state)->curves = ARENA_ZEROED(arena, Curve, curve_count(data));
    bool ok = arena_ok(arena, error);
    for (size_t k = 0; ok && k < curve_count(data); k++) {
        Arena scratch = {0};
        ClassScores rows;
        ok = class_scores_read(input, k + (data->class_count == 2), &scratch, &rows, error) &&
             (spec_is(input->spec, calibrate.name, "isotonic")
                  ? fit_isotonic(&rows, &curves[k], arena, error)
                  : sigmoid_fit(&rows, spec_gives_probabilities(input->spec), &curves[k].sigmoid,
                                input->rows.job, error));
        arena_free(&scratch);
    }
    return ok;
}

static double curve_at(const Curve *curve, double score)
{
    if (curve->points == 0) {
        return sigmoid_at(&curve->sigmoid, score);
    }
    size_t low = 0, high = curve->points - 1;
    while (low + 1 < high) {
        const size_t middle = (low + high) / 2;
        *(score < curve->scores[middle] ? &high : &low) = middle;
    }
    const double along = (score - curve->scores[low]) / (curve->scores[high] - curve->scores[low]);
    const double share =
        curve->shares[low] + fmin(fmax(along, 0), 1) * (curve->shares[high] - curve->shares[low]);
    return isnan(score) ? score : share;
}

static bool apply(const void *state, const Prediction *prediction, Error *)
{
    const Curve *curves = ((const Calibration *)state)->curves;
    const size_t width = prediction->data->class_count;
    for (size_t i = 0; i < prediction->sample.size; i++) {
        double *scores = prediction->scores + i * width;
        double sum = 0;
        for (size_t k = width == 2; k < width; k++) {
            sum += scores[k] = fmax(curve_at(&curves[k - (width == 2)], scores[k]),
                                    isnan(scores[k]) ? NAN : 1e-300);
        }
        if (width == 2) {
            scores[0] = 1 - scores[1];
        }
        for (size_t k = 0; width > 2 && k < width; k++) {
            scores[k] /= sum;
        }
    }
    return true;
}

static void archive(void *state, const Dataset *data, Archive *bytes, Arena *arena)
{
    Calibration *calibration = state;
    archive_structs(bytes, arena, (void *)&calibration->curves, curve_count(data), sizeof(Curve));
    for (size_t k = 0; k < curve_count(data) && archive_require(bytes, true); k++) {
        Curve *curve = &calibration->curves[k];
        archive_double(bytes, &curve->sigmoid.softening);
        archive_double(bytes, &curve->sigmoid.slope);
        archive_double(bytes, &curve->sigmoid.intercept);
        archive_size(bytes, &curve->points);
        ARCHIVE_ARRAY(bytes, arena, curve->scores, curve->points);
        ARCHIVE_ARRAY(bytes, arena, curve->shares, curve->points);
        archive_require(bytes, curve->points == 0 || (curve->scores && curve->shares));
    }
}

static void describe(const void *state, const Spec *, const Dataset *, Report *report)
{
    if (state) {
        report_line(report, "Its probabilities are then calibrated, on out-of-fold predictions.");
    }
}

const StageType calibration_stage = {
    .params = PARAM_SPECS(&calibrate),
    .example = "calibrate=sigmoid",
    .state_size = sizeof(Calibration),
    .folds = CROSS_FIT_FOLDS,
    .acts = acts,
    .learn = learn,
    .archive = archive,
    .apply = apply,
    .describe = describe,
};
