#include "command/derived.h"

#include "base/tasks.h"
#include "command/internal.h"
#include "command/screen/keys.h"
#include "command/selection.h"
#include "eval/bootstrap.h"
#include "eval/own_folds.h"
#include "pipeline/io/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double unattended_seconds = 3;
static const double announced_seconds = 30;

static double on_these_threads(const Call *call, double seconds)
{
    return seconds / (double)runner_threads(call->job->runner);
}

static void refuse_long_job(Call *call, double seconds, const char *starter)
{
    const char *key = NULL;
    for (const KeyBinding *binding = default_keys; binding->keys; binding++) {
        if (text_equal(binding->command, starter) &&
            text_equal(key_command(call->state, binding->keys), starter)) {
            key = binding->keys;
        }
    }
    error_set(call->error, "this would take about %s; %s%s%srun `%s` to start it",
              number_duration(seconds).chars, key ? "press " : "", key ? key : "",
              key ? " or " : "", starter);
}

bool call_admit(Call *call, double seconds, const char *starter)
{
    const double wait = on_these_threads(call, seconds);
    if (call_unattended(call) && wait > unattended_seconds) {
        refuse_long_job(call, wait, starter);
        return false;
    }
    if (wait > announced_seconds && wait > 2 * call->hidden->announced) {
        call->hidden->announced = wait;
        Report *warning = report_new(call->report->command, call->report->statement);
        report_note(warning, "this may take about %s; Ctrl-C stops it",
                    number_duration(wait).chars);
        call_show_partial(call, warning);
    }
    return true;
}

static void *make_dataset(Call *call, Strings *notes)
{
    return selection_dataset(call->state, notes, call->job, call->error);
}

static void free_dataset(void *value)
{
    dataset_free(value);
}

const Dataset *call_dataset(Call *call)
{
    static const MemoKind kind = {state_same_data, make_dataset, free_dataset};
    return call_memo(call, &kind);
}

static void free_duplicates(void *value)
{
    free(((Duplicates *)value)->numbers);
    free(value);
}

static void *make_duplicates(Call *call, Strings *notes)
{
    (void)notes;
    const Dataset *data = call_dataset(call);
    Duplicates *duplicates = mem_small(1, sizeof *duplicates);
    if (!data || !duplicates_find(data, duplicates, call->error)) {
        free_duplicates(duplicates);
        return NULL;
    }
    return duplicates;
}

bool state_same_splits(const State *a, const State *b)
{
    return state_same_data(a, b) && scheme_equal(&a->scheme, &b->scheme) &&
           a->options.seed == b->options.seed;
}

static bool admit_scheme(void *self, double seconds, Error *error)
{
    (void)error;
    Call *call = self;
    const Scheme *scheme = &call->state->scheme;
    const Scheme usual = scheme_default(scheme->kind);
    Text command = {0};
    scheme_format(scheme, call->state->table, &command);
    const bool ok = call_admit(
        call, seconds, scheme_equal(scheme, &usual) ? scheme_name(scheme->kind) : command.chars);
    text_free(&command);
    return ok;
}

/* A study can be costed only once its splits are drawn. Where that alone is a wait, the current
 * model stands in for whatever is to be fitted. */
static bool admit_drawing(Call *call, const Dataset *data)
{
    static const double seconds_a_row = 4e-9, noticeable_seconds = 1;
    const Scheme *scheme = &call->state->scheme;
    const bool bootstrap = scheme->kind == SCHEME_BOOTSTRAP;
    if (!bootstrap && !scheme_is_random(scheme, data->times != NULL)) {
        return true;
    }
    const size_t splits =
        bootstrap ? scheme->count
                  : scheme->repeats * (scheme->kind == SCHEME_KFOLD ? scheme->count : 1);
    const double drawing = seconds_a_row * (double)data->rows * (double)splits;
    const double fitting = (double)splits * pipeline_cost(call->state->spec, data, data->rows);
    return drawing < noticeable_seconds || splits > SPLIT_LIMIT ||
           admit_scheme(call, drawing + fitting, call->error);
}

static void *make_plan(Call *call, Strings *notes)
{
    (void)notes;
    const Dataset *data = call_dataset(call);
    const State *state = call->state;
    return data && admit_drawing(call, data)
               ? plan_new(&state->scheme, data, state->options.seed, call->job, call->error)
               : NULL;
}

static void free_plan(void *value)
{
    plan_free(value);
}

const SplitPlan *call_plan(Call *call)
{
    static const MemoKind kind = {state_same_splits, make_plan, free_plan};
    return call_memo(call, &kind);
}

Pipeline *call_fit(Call *call, const Dataset *data, const Spec *const *specs, size_t count,
                   Job *job)
{
    return pipeline_fit(&(FitRequest){.data = data,
                                      .train = dataset_all(data),
                                      .specs = specs,
                                      .variants = count,
                                      .seed = whole_fit_seed(call->state->options.seed),
                                      .split = NO_SPLIT,
                                      .details = count == 1,
                                      .job = job},
                        call->error);
}

static void *make_model(Call *call, Strings *notes)
{
    (void)notes;
    const Dataset *data = call_dataset(call);
    const Spec *spec = call->state->spec;
    if (!data || !spec_check_task(spec, data->task, call->error) ||
        !call_admit(call, pipeline_cost(spec, data, data->rows), "fit")) {
        return NULL;
    }
    job_begin(call->job, "fitting");
    return call_fit(call, data, &spec, 1, call->job);
}

static void free_model(void *value)
{
    pipeline_free(value);
}

static const MemoKind model_kind = {state_same_fit, make_model, free_model};

const Pipeline *call_model(Call *call)
{
    return call_memo(call, &model_kind);
}

void call_keep_model(Call *call, Pipeline *model)
{
    memo_keep(call, &model_kind, model);
}

bool call_trained_model(Call *call, TrainedModel *trained)
{
    *trained = (TrainedModel){0};
    if (spec_is_naive(call->state->spec)) {
        return FAIL(call->error,
                    "the naive forecast is a yardstick, and keeps no history; `derive` "
                    "it with lag() or rolling_mean(), and fit `model linear` to that");
    }
    const Pipeline *pipeline = call_model(call);
    const Dataset *data = pipeline ? call_dataset(call) : NULL;
    const State *state = call->state;
    Sample open;
    return data &&
           trained_model_init(trained, pipeline, data, state->table, &state->target, call->error) &&
           selection_open_rows(state, &trained->arena, &open, call->error) &&
           history_keep(trained, state->table, &open, call->error);
}

static bool admit_command(void *self, double seconds, Error *error)
{
    (void)error;
    Call *call = self;
    return call_admit(call, seconds, call->command->name);
}

static bool start_study(Call *call, const SplitPlan *plan, Study *study)
{
    static const MemoKind duplicates_kind = {state_same_data, make_duplicates, free_duplicates};
    const Dataset *data = plan ? call_dataset(call) : NULL;
    const Duplicates *duplicates = data ? call_memo(call, &duplicates_kind) : NULL;
    if (!duplicates) {
        return false;
    }
    *study = (Study){.data = data,
                     .plan = plan,
                     .seed = call->state->options.seed,
                     .metrics = METRIC_BIT(state_metric(call->state)->id),
                     .training = true,
                     .intervals = true,
                     .duplicates = *duplicates,
                     .hooks = {.self = call, .admit = admit_command}};
    return true;
}

bool call_study(Call *call, Study *study)
{
    return start_study(call, call_plan(call), study);
}

static bool study_current_model(Call *call, Study *study, Candidate *candidate)
{
    if (!call_study(call, study)) {
        return false;
    }
    *candidate = (Candidate){.spec = call->state->spec};
    study->candidates = candidate;
    study->count = 1;
    study->metrics = metrics_of_task(study->data->task);
    study->held_out = true;
    study->hooks.admit = admit_scheme;
    return spec_check_task(candidate->spec, study->data->task, call->error);
}

/* On the screen a two-class model's fits to the splits are kept, if they are small, so that turning
 * the threshold only scores them again. */
enum { MOST_KEPT_FITS = 25, MOST_KEPT_ROWS = 1000000 };

typedef struct {
    _Atomic(Pipeline *) items[MOST_KEPT_FITS];
} KeptFits;

static bool has_fixed_threshold(const State *state)
{
    return !isnan(spec_number(state->spec, "threshold"));
}

static bool same_but_for_threshold(const State *a, const State *b)
{
    return state_same_splits(a, b) && has_fixed_threshold(a) && has_fixed_threshold(b) &&
           spec_equal(a->spec, b->spec, "threshold");
}

static void *make_fits(Call *, Strings *)
{
    return mem_small(1, sizeof(KeptFits));
}

static void free_fits(void *value)
{
    for (size_t split = 0; split < MOST_KEPT_FITS; split++) {
        pipeline_free(((KeptFits *)value)->items[split]);
    }
    free(value);
}

static bool keep_fits(Call *call, Study *study)
{
    static const MemoKind kind = {same_but_for_threshold, make_fits, free_fits};
    const size_t splits = plan_count(study->plan);
    if (!call_unattended(call) || study->data->class_count != 2 ||
        !has_fixed_threshold(call->state) || splits > MOST_KEPT_FITS ||
        splits * study->data->rows > MOST_KEPT_ROWS) {
        return true;
    }
    const KeptFits *shared = call_memo(call, &kind);
    KeptFits *fits;
    memcpy((void *)&fits, (const void *)&shared,
           sizeof shared); /* its places are filled atomically */
    study->fits = fits ? fits->items : nullptr;
    return fits != nullptr;
}

static void *make_evaluation(Call *call, Strings *notes)
{
    Study study;
    Candidate candidate;
    if (!study_current_model(call, &study, &candidate) ||
        !outputs_check(candidate.spec, study.data, call->error) || !keep_fits(call, &study)) {
        return NULL;
    }
    const Pipeline *whole = NULL;
    if (call->state->scheme.kind == SCHEME_BOOTSTRAP) {
        whole = admit_scheme(call, study_cost(&study), call->error) ? call_model(call) : NULL;
        study.hooks.admit = NULL;
        if (!whole) {
            return NULL;
        }
    }
    job_begin(call->job, "evaluating");
    Evaluation *evaluation = whole ? bootstrap_run(&study, whole, call->job, call->error)
                                   : study_run_one(&study, call->job, call->error);
    if (evaluation) {
        strings_merge(notes, &evaluation->notes);
    }
    return evaluation;
}

static void free_evaluation(void *value)
{
    evaluation_free(value);
}

const Evaluation *call_evaluation(Call *call)
{
    static const MemoKind kind = {state_same_evaluation, make_evaluation, free_evaluation};
    return call_memo(call, &kind);
}

static void *make_own_folds(Call *call, Strings *notes)
{
    (void)notes;
    const Pipeline *model = call_model(call);
    const Dataset *data = model ? call_dataset(call) : NULL;
    return data ? own_folds_new(model, data, call->job, call->error) : NULL;
}

static void free_own_folds(void *value)
{
    own_folds_free(value);
}

bool call_own_study(Call *call, Study *study)
{
    static const MemoKind kind = {state_same_fit, make_own_folds, free_own_folds};
    const OwnFolds *own = call_memo(call, &kind);
    if (!own || !start_study(call, own->plan, study)) {
        return false;
    }
    study->candidates = &own->candidate;
    study->count = 1;
    return true;
}

static void *make_own_evaluation(Call *call, Strings *notes)
{
    (void)notes;
    Study study;
    if (!call_own_study(call, &study)) {
        return NULL;
    }
    study.metrics = metrics_of_task(study.data->task);
    study.held_out = true;
    return study_run_one(&study, &JOB_PART(call->job, 0), call->error);
}

const Evaluation *call_own_evaluation(Call *call)
{
    static const MemoKind kind = {state_same_fit, make_own_evaluation, free_evaluation};
    return call_memo(call, &kind);
}

bool state_uses_own_folds(const State *state)
{
    const Scheme plain = scheme_default(SCHEME_KFOLD);
    return state->spec->type->cross_fitted && !outputs_learned_param(state->spec) &&
           scheme_equal(&state->scheme, &plain);
}

const Evaluation *call_held_out(Call *call)
{
    return state_uses_own_folds(call->state) ? call_own_evaluation(call) : call_evaluation(call);
}

static void *make_baseline(Call *call, Strings *notes)
{
    (void)notes;
    Study study;
    Job idle = JOB_PART(call->job, 0);
    return call_study(call, &study) ? study_baseline(&study, &idle, call->error) : NULL;
}

const Evaluation *call_baseline(Call *call)
{
    static const MemoKind kind = {state_same_splits, make_baseline, free_evaluation};
    return call_memo(call, &kind);
}
