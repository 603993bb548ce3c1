#include "eval/recalibration.h"

#include "eval/interval.h"
#include "pipeline/outputs/sigmoid.h"

#include <math.h>
#include <string.h>

/* The share of the logloss that is worth six times the fits. */
constexpr double USEFUL_GAIN = 0.03;

/* The share that sigmoids would remove from these very predictions, each class against the rest.
 * It is optimistic, and takes no fit. */
static double apparent_gain(const Dataset *data, const Evaluation *evaluation, Job *job)
{
    enum { ENOUGH_CELLS = 50000 };
    const size_t width = data->class_count;
    Arena arena = {0};
    Dataset held = dataset_blank(data, 0);
    double *targets = ARENA_ARRAY(&arena, double, data->rows);
    double *scores = ARENA_ARRAY(&arena, double, data->rows *width);
    bool ok = arena_ok(&arena, &(Error){0});
    for (size_t row = 0; ok && row < data->rows;
         row += divide_up(data->rows * width, ENOUGH_CELLS)) {
        if (evaluation->held_out_split[row] >= 0) {
            memcpy(scores + held.rows * width, evaluation->held_out + row * width,
                   width * sizeof *scores);
            targets[held.rows++] = data->target[row];
        }
    }
    held.target = targets;
    const StageInput input = {
        .rows = {.data = &held, .sample = dataset_all(&held), .scores = scores}};
    double before = 0, after = 0;
    for (size_t k = width == 2; ok && held.rows > 0 && k < width; k++) {
        ClassScores rows;
        Sigmoid sigmoid;
        ok = class_scores_read(&input, k, &arena, &rows, &(Error){0}) &&
             sigmoid_fit(&rows, true, &sigmoid, job, &(Error){0});
        for (size_t i = 0; ok && i < rows.count; i++) {
            const double other = 1 - rows.labels[i];
            before -= log(fmax(fabs(other - rows.scores[i]), 1e-15));
            after -= log(fmax(fabs(other - sigmoid_at(&sigmoid, rows.scores[i])), 1e-15));
        }
    }
    arena_free(&arena);
    return ok ? 1 - after / before : 0;
}

bool recalibration_try(const Study *base, const Spec *spec, Recalibration *result, Job *job)
{
    if (base->data->class_count == 0 || !spec_gives_probabilities(spec) ||
        !spec_is(spec, "calibrate", "none")) {
        return false;
    }
    const Metric *logloss = metrics[METRIC_LOGLOSS];
    Candidate candidate = {.spec = spec};
    const Study study = {.data = base->data,
                         .plan = base->plan,
                         .candidates = &candidate,
                         .count = 1,
                         .seed = base->seed,
                         .metrics = METRIC_BIT(METRIC_LOGLOSS),
                         .intervals = true,
                         .held_out = true};
    Job idle = JOB_PART(job, 0);
    Evaluation *before = study_run_one(&study, &idle, &(Error){0});
    Spec *calibrated = spec_copy(spec);
    spec_set(calibrated, "calibrate", "sigmoid", &(Error){0});
    candidate.spec = calibrated;
    Evaluation *after = before && apparent_gain(base->data, before, &idle) > USEFUL_GAIN
                            ? study_run_one(&study, &idle, &(Error){0})
                            : nullptr;
    bool better = false;
    if (after) {
        const Contrast gain = contrast_of(&after->scores[METRIC_LOGLOSS],
                                          &before->scores[METRIC_LOGLOSS], logloss, base->plan);
        *result = (Recalibration){before->scores[METRIC_LOGLOSS].expect,
                                  after->scores[METRIC_LOGLOSS].expect};
        better = contrast_is_gain(&gain) && gain.gain > USEFUL_GAIN * result->before;
    }
    evaluation_free(after);
    evaluation_free(before);
    spec_free(calibrated);
    return better;
}
