/* Normalised conformal intervals (Papadopoulos and others, 2008). A small boosted model learns
 * where the out-of-fold errors are large, and each end is a quantile of those errors over their
 * scale. */
#include "pipeline/cross_fit.h"
#include "pipeline/member.h"
#include "pipeline/outputs/conformal.h"

#include "model/loss.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const ParamSpec interval = {
    .name = "interval",
    .kind = PARAM_REAL,
    .initial = "none",
    .low = 0.5,
    .high = 1,
    .below_high = true,
    .step = 0.05,
    .words = PARAM_WORDS("none"),
    .help = "gives each prediction a range, or a set of classes, that holds this often",
};

static const char scale_model[] =
    "boost n_estimators=50 max_leaf_nodes=8 min_samples_leaf=30 dates=days";

enum { LEAST_SCALED_ROWS = 100, ENOUGH_SCALED_ROWS = 20000, POWERS = 10 };

/* A row's scale is exp(power * (the scale model's prediction - centre)). */
typedef struct {
    double power, centre;
    double below, above; /* in scales */
    bool positive;       /* the target cannot be below 0 */
    char *spec;          /* NULL where the power is 0 */
    Member member;
} Interval;

static bool acts(const Spec *spec, const Dataset *data)
{
    return data->task == TASK_REGRESSION && !isnan(spec_number(spec, interval.name));
}

/* What the scale model sees of a dataset's rows: the prediction, and the features but for text. */
static Dataset scale_data(const Dataset *data, const double *predictions, Arena *scratch)
{
    Feature *features = ARENA_ARRAY(scratch, Feature, data->feature_count + 1);
    Dataset own = {.rows = data->rows,
                   .features = features,
                   .target_name = data->target_name,
                   .groups = data->groups,
                   .group_count = data->group_count,
                   .times = data->times,
                   .gap = data->gap};
    for (size_t f = 0; features && f < data->feature_count; f++) {
        features[own.feature_count] = data->features[f];
        own.feature_count += !data->features[f].is_text;
    }
    if (features) {
        features[own.feature_count++] =
            (Feature){.name = "prediction", .column = NO_COLUMN, .values = predictions};
    }
    return own;
}

typedef struct {
    const StageInput *input;
    Dataset data; /* its target is the log of each error's size */
    Spec *spec;
    double *logs; /* [row]: the out-of-fold prediction of that */
} ScaleFit;

static Pipeline *fit_scale(const ScaleFit *work, const Sample *rows, Job *job, Error *error)
{
    Arena arena = {0};
    const FitRequest request = {.data = &work->data,
                                .train = sample_thinned(rows, ENOUGH_SCALED_ROWS, &arena),
                                .specs = (const Spec *const[]){work->spec},
                                .variants = 1,
                                .seed = work->input->seed,
                                .split = NO_SPLIT,
                                .job = job};
    Pipeline *pipeline = arena_ok(&arena, error) ? member_fit(&request, error) : nullptr;
    arena_free(&arena);
    return pipeline;
}

static bool predict_fold(void *context, size_t, const Split *split, Job *job, Error *error)
{
    const ScaleFit *work = context;
    Pipeline *pipeline = fit_scale(work, &split->train, job, error);
    const Output own = {pipeline ? mem_array(split->test.size, sizeof(double), error) : nullptr,
                        split->test.size};
    const bool ok = own.values && pipeline_predict(pipeline, &work->data, &split->test, &own,
                                                   &JOB_PART(job, 0), error);
    for (size_t i = 0; ok && i < split->test.size; i++) {
        work->logs[sample_row(&split->test, i)] = own.values[i];
    }
    free(own.values);
    pipeline_free(pipeline);
    return ok;
}

/* The power under which the errors are likeliest, as Laplace's. It is 0 where the scale model has
 * found nothing, and may pass 1, since that model shrinks. */
static void choose_power(const ScaleFit *work, const double *errors, Interval *found)
{
    double least = INFINITY;
    for (size_t p = 0; p < POWERS; p++) {
        const double power = 0.25 * (double)p;
        double total = 0, log_scales = 0, sizes = 0;
        for (size_t row = 0; row < work->data.rows; row++) {
            const double weight = stage_weight(work->input, row),
                         log_scale = power * (work->logs[row] - found->centre);
            total += weight;
            log_scales += weight * log_scale;
            sizes += weight * fabs(errors[row]) * exp(-log_scale);
        }
        const double loss = log_scales / total + log(sizes / total);
        if (loss < least - 1e-9) {
            least = loss;
            found->power = power;
        }
    }
}

/* A little is added to each size, so that errors near 0 do not swamp the logs. False if all are 0.
 */
static bool log_sizes(const double *errors, size_t count, double *logs, double *centre)
{
    double mean = 0;
    for (size_t row = 0; row < count; row++) {
        mean += (logs[row] = fabs(errors[row])) / (double)count;
    }
    const double little = 0.3 * fmax(select_median(logs, count), 0.1 * mean);
    *centre = 0;
    for (size_t row = 0; row < count; row++) {
        logs[row] = log(fabs(errors[row]) / little + 1);
        *centre += logs[row] / (double)count;
    }
    return isfinite(*centre);
}

/* Divides each error by its out-of-fold scale. */
static bool learn_scale(const StageInput *input, double *errors, Interval *found, Arena *arena,
                        Error *error)
{
    const size_t rows = input->rows.data->rows;
    Arena scratch = {0};
    double *sizes = ARENA_ARRAY(&scratch, double, rows);
    ScaleFit work = {input, scale_data(input->rows.data, input->rows.scores, &scratch),
                     spec_parse(scale_model, error), ARENA_ARRAY(&scratch, double, rows)};
    work.data.target = work.data.response = sizes;
    InnerFolds folds = {0};
    bool ok =
        arena_ok(&scratch, error) && (!log_sizes(errors, rows, sizes, &found->centre) ||
                                      inner_folds(&work.data, &input->rows.sample, CROSS_FIT_FOLDS,
                                                  ~input->seed, &scratch, &folds, error));
    for (size_t row = 0; ok && row < rows; row++) {
        work.logs[row] = found->centre;
    }
    ok = ok && cross_fit(&folds, predict_fold, &work, input->rows.job, error);
    if (ok && folds.count > 0) {
        choose_power(&work, errors, found);
    }
    Pipeline *whole = ok && found->power > 0
                          ? fit_scale(&work, &input->rows.sample, input->rows.job, error)
                          : nullptr;
    if (whole) {
        found->member = pipeline_as_member(whole);
        arena_absorb(arena, &whole->fitted.arena);
        found->spec = arena_copy(arena, scale_model, sizeof scale_model, 1);
        for (size_t row = 0; row < rows; row++) {
            errors[row] /= exp(found->power * (work.logs[row] - found->centre));
        }
    }
    ok = ok && (found->power == 0 || whole) && arena_ok(arena, error);
    pipeline_free(whole);
    spec_free(work.spec);
    arena_free(&scratch);
    return ok;
}

static bool learn(const StageInput *input, void *state, Arena *arena, Error *error)
{
    const Dataset *data = input->rows.data;
    Interval *found = state;
    double *errors = mem_array(data->rows, sizeof *errors, error);
    for (size_t row = 0; errors && row < data->rows; row++) {
        errors[row] =
            (data->exposure ? data->target : data->response)[row] - input->rows.scores[row];
    }
    found->positive = spec_loss(input->spec).power > 0;
    const double chance = (1 - spec_number(input->spec, interval.name)) / 2;
    const bool ok =
        errors &&
        (data->rows < LEAST_SCALED_ROWS || learn_scale(input, errors, found, arena, error)) &&
        conformal_quantile(input, errors, -1, chance, &found->below, error) &&
        conformal_quantile(input, errors, 1, chance, &found->above, error);
    free(errors);
    return ok;
}

/* Writes the scale model's predictions to prediction->high. */
static bool predict_scale(const Interval *found, const Prediction *prediction, Error *error)
{
    Dataset features = dataset_blank(prediction->data, prediction->data->rows);
    features.features = prediction->data->features;
    Dataset *rows = dataset_subset(&features, &prediction->sample, error);
    if (!rows) {
        return false;
    }
    const Dataset own = scale_data(rows, prediction->scores, &rows->arena);
    const bool ok =
        arena_ok(&rows->arena, error) &&
        member_predict(&found->member, &(Design){.data = &own, .sample = dataset_all(&own)},
                       &(Output){prediction->high, own.rows}, &JOB_PART(prediction->job, 0), error);
    dataset_free(rows);
    return ok;
}

static bool apply(const void *state, const Prediction *prediction, Error *error)
{
    const Interval *found = state;
    if (prediction->low && found->spec && !predict_scale(found, prediction, error)) {
        return false;
    }
    for (size_t i = 0; prediction->low && i < prediction->sample.size; i++) {
        const double scale =
            found->spec ? exp(found->power * (prediction->high[i] - found->centre)) : 1;
        prediction->low[i] = prediction->scores[i] - scale * found->below;
        prediction->low[i] = found->positive && prediction->low[i] < 0 ? 0 : prediction->low[i];
        prediction->high[i] = prediction->scores[i] + scale * found->above;
    }
    return true;
}

static void archive(void *state, const Dataset *data, Archive *bytes, Arena *arena)
{
    static const double no_values[1];
    Interval *found = state;
    archive_double(bytes, &found->power);
    archive_double(bytes, &found->centre);
    archive_double(bytes, &found->below);
    archive_double(bytes, &found->above);
    archive_bool(bytes, &found->positive);
    archive_string(bytes, arena, &found->spec);
    if (!found->spec) {
        return;
    }
    Arena scratch = {0};
    const Dataset shape = scale_data(data, no_values, &scratch);
    Spec *spec = spec_parse(found->spec, &(Error){0});
    bytes->out_of_memory |= scratch.refused_bytes > 0;
    if (archive_require(bytes, spec && spec_check_task(spec, TASK_REGRESSION, &(Error){0}))) {
        member_archive(&found->member, spec, &shape, bytes, arena);
    }
    spec_free(spec);
    arena_free(&scratch);
}

static void describe(const void *state, const Spec *spec, const Dataset *, Report *report)
{
    if (state) {
        report_line(report, "Its %g%% intervals come from out-of-fold errors, and %s.",
                    100 * spec_number(spec, interval.name),
                    ((const Interval *)state)->spec ? "widen where those are larger"
                                                    : "are alike for all rows");
    }
}

const StageType interval_stage = {
    .params = PARAM_SPECS(&interval),
    .example = "interval=0.8",
    .state_size = sizeof(Interval),
    .folds = CROSS_FIT_FOLDS,
    .reads_features = true,
    .acts = acts,
    .learn = learn,
    .archive = archive,
    .apply = apply,
    .describe = describe,
};
