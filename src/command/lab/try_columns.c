#include "command/lab/try_columns.h"

#include "command/derived.h"
#include "command/selection.h"
#include "eval/interval.h"
#include "eval/subsample.h"
#include "pipeline/ensemble/recipe.h"

#include <stdlib.h>

enum { MOST_ROWS = 20000, FOLDS = 3 };

/* Two-sided. A useless column costs little, so one in ten of them may get in. */
static const double significance = 0.2;

static bool is_worth_trying(const State *state, const ColumnUse *uses, size_t column)
{
    const char *unusable = state->table->columns[column]->unusable;
    return !uses[column].selected && !uses[column].leaks && !uses[column].barred &&
           (text_equal(unusable, "date") || text_equal(unusable, "free text"));
}

/* The state with every such column selected; NULL if there is none. */
static State *with_candidates(const State *state)
{
    const size_t columns = state->table->column_count;
    ColumnUse *uses = mem_small(columns, sizeof *uses);
    selection_columns(state, uses);
    State *wide = state_copy(state);
    bool any = false;
    bool chosen = false;
    for (size_t c = 0; c < columns; c++) {
        chosen = chosen || state->picks[c] != PICK_AUTO;
        if (is_worth_trying(state, uses, c)) {
            wide->picks[c] = PICK_ON;
            any = true;
        }
    }
    free(uses);
    if (!any || chosen) {
        state_release(wide);
        return nullptr;
    }
    return wide;
}

typedef struct {
    Dataset data; /* with the features so far */
    Feature *features;
    Study study;
    const Metric *metric;
    Evaluation *best;
} ColumnTrial;

/* NULL only if the job is stopped: features that a model cannot use have no score. */
static Evaluation *score_features(const ColumnTrial *trial, Job *job, Error *error)
{
    Spec *spec = trial->data.feature_count > 0 ? recipe_probe() : spec_baseline();
    Study study = trial->study;
    study.candidates = &(Candidate){.spec = spec};
    Evaluation *evaluation = study_run_one(&study, job, &(Error){});
    spec_free(spec);
    return evaluation || !job_check(job, error) ? evaluation : evaluation_new();
}

static bool try_feature(ColumnTrial *trial, const Feature *feature, bool *kept, Job *job,
                        Error *error)
{
    trial->features[trial->data.feature_count++] = *feature;
    Evaluation *evaluation = score_features(trial, job, error);
    if (!evaluation) {
        return false;
    }
    const MetricId id = trial->metric->id;
    const Contrast contrast = contrast_of(&evaluation->scores[id], &trial->best->scores[id],
                                          trial->metric, trial->study.plan);
    *kept = contrast.gain > 0 && contrast.p < significance;
    trial->data.feature_count -= !*kept;
    evaluation_free(*kept ? trial->best : evaluation);
    trial->best = *kept ? evaluation : trial->best;
    return true;
}

static bool try_each(Call *call, const State *wide, const Dataset *data, const SplitPlan *plan,
                     Strings *added)
{
    ColumnTrial trial = {
        .data = *data,
        .features = mem_small(data->feature_count, sizeof *trial.features),
        .metric = metrics[data->class_count > 0 ? METRIC_LOGLOSS : METRIC_RMSE],
    };
    trial.study = (Study){.data = &trial.data,
                          .plan = plan,
                          .count = 1,
                          .metrics = METRIC_BIT(trial.metric->id),
                          .intervals = true};
    trial.data.features = trial.features;
    trial.data.feature_count = 0;
    for (size_t f = 0; f < data->feature_count; f++) {
        if (wide->picks[data->features[f].column] != PICK_ON) {
            trial.features[trial.data.feature_count++] = data->features[f];
        }
    }
    const double share = 1 / (double)(data->feature_count - trial.data.feature_count + 1);
    trial.best = score_features(&trial, &JOB_PART(call->job, share), call->error);
    bool ok = trial.best != nullptr;
    for (const Feature *feature = data->features;
         ok && feature < data->features + data->feature_count; feature++) {
        bool kept = false;
        ok = wide->picks[feature->column] != PICK_ON ||
             try_feature(&trial, feature, &kept, &JOB_PART(call->job, share), call->error);
        if (kept) {
            call_edit(call)->picks[feature->column] = PICK_ON;
            strings_add(added, "%s", feature->name);
        }
    }
    evaluation_free(trial.best);
    free(trial.features);
    return ok;
}

/* A table that is too small to split in this way keeps its features. */
static bool try_on_some_rows(Call *call, const State *wide, const Dataset *data, Strings *added)
{
    const uint32_t seed = wide->options.seed;
    const Scheme usual = scheme_default(SCHEME_KFOLD);
    const Scheme scheme = scheme_as_kfold(&usual, FOLDS);
    const Sample all = dataset_all(data);
    Sample rows = all;
    Arena arena = {};
    const bool chosen =
        data->rows <= MOST_ROWS ||
        subsample(data, &all, MOST_ROWS / (double)data->rows, seed, &arena, &rows, call->error);
    Dataset *part = chosen ? dataset_subset(data, &rows, call->error) : nullptr;
    SplitPlan *plan =
        part ? plan_new(&scheme, part, seed, &JOB_PART(call->job, 0), &(Error){}) : nullptr;
    const bool ok = part && (!plan || try_each(call, wide, part, plan, added));
    plan_free(plan);
    dataset_free(part);
    arena_free(&arena);
    return ok;
}

bool try_unselected_columns(Call *call, Strings *added)
{
    State *wide = with_candidates(call->state);
    if (!wide) {
        return true;
    }
    job_begin(call->job, "trying dates and text");
    Strings notes = {};
    Dataset *data = selection_dataset(wide, &notes, call->job, call->error);
    const bool ok = data && try_on_some_rows(call, wide, data, added);
    dataset_free(data);
    strings_free(&notes);
    state_release(wide);
    return ok;
}
