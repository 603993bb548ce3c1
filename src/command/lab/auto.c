/* auto: fits the stack that suits the table, and scores it on its own folds. */
#include "command/lab/lab.h"
#include "command/lab/try_columns.h"
#include "eval/interval.h"
#include "eval/own_folds.h"
#include "pipeline/ensemble/recipe.h"

#include <math.h>
#include <stdlib.h>

static const ParamSpec effort_option = {
    .name = "effort",
    .kind = PARAM_CHOICE,
    .initial = "normal",
    .words = PARAM_WORDS("quick", "normal", "best"), /* in the order of Effort */
    .help = "how many members are tried, and how large they are",
};

static const ParamSpec members_option = {
    .name = "members",
    .kind = PARAM_CHOICE,
    .initial = "chosen",
    .words = PARAM_WORDS("chosen", "current"),
    .help = "chosen for the table; or the current stack's, on the current features",
};

typedef struct {
    Call *call;
    Job *scoring; /* which goes on when the call's job is stopped */
    Recipe recipe;
    const Metric *metric;
    const Dataset *data;
    SplitPlan *plan;                   /* the stack's folds, from the first member on */
    size_t finished;                   /* members */
    Evaluation *members[MEMBER_LIMIT]; /* NULL for one that failed */
} Auto;

static double member_expect(const Auto *run, size_t member)
{
    return run->members[member] ? run->members[member]->scores[run->metric->id].expect : NAN;
}

/* A member as a model of its own, with the stack's threshold. The caller frees it. */
static char *member_text(const Auto *run, size_t member)
{
    Spec *spec = spec_copy(run->recipe.stack->members[member]);
    spec_set(spec, "threshold", spec_value(run->recipe.stack, "threshold")->text, &(Error){});
    char *text = spec_text(spec);
    spec_free(spec);
    return text;
}

/* Without `standings` the stack is unfinished, and there are no weights. */
static void list_members(const Auto *run, Report *report, const CrossFitted *known,
                         const char *const *standings)
{
    static const GridColumn columns[] = {
        {.key = "name", .title = "member"},
        {.key = "spec"},
        {.key = "expect", .title = "expect"},
        {.key = "weight", .title = "weight"},
        {.key = "seconds"},
        {.title = "time", .drop_order = 2},
        {.key = "standing", .title = ""},
    };
    Grid *grid = report_grid(report, "members", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t m = 0; m < run->recipe.stack->member_count; m++) {
        const bool scored = m < run->finished && run->members[m];
        const double seconds = scored ? known->members[m].seconds : NAN;
        const NumberText time = number_duration(scored ? seconds : 0);
        char *spec = member_text(run, m);
        grid_add_row(grid,
                     (Value[]){value_text(run->recipe.labels[m]), value_text(spec),
                               value_number(member_expect(run, m)),
                               value_number(standings ? known->members[m].weight : NAN),
                               value_number(seconds), value_text(scored ? time.chars : nullptr),
                               value_text(m >= run->finished ? "pending"
                                          : !scored          ? "failed"
                                          : standings        ? standings[m]
                                                             : "")});
        strings_add(&grid->actions, "model %s", spec);
        free(spec);
    }
}

static void take_member(void *self, const CrossFitted *known)
{
    Auto *run = self;
    const size_t member = run->finished++;
    const InnerFolds *folds = &known->folds;
    Job job = JOB_PART(run->scoring, 0);
    Error ignored = {}; /* a member with no score is shown as such */
    run->plan = run->plan ? run->plan
                          : plan_of_folds(folds->splits, folds->count, run->data, &job, &ignored);
    if (run->plan && known->members[member].predictions) {
        const Study study = {
            .data = run->data, .plan = run->plan, .metrics = METRIC_BIT(run->metric->id)};
        run->members[member] =
            own_folds_score_member(&study, run->recipe.stack, known, member, &job, &ignored);
    }
    const Report *whole = run->call->report;
    Report *partial = report_new(whole->command, whole->statement);
    report_line(partial, "%s of %zu of %zu members; Ctrl-C keeps these", run->metric->name,
                run->finished, run->recipe.stack->member_count);
    list_members(run, partial, known, nullptr);
    call_show_partial(run->call, partial);
}

/* Takes over the spec. */
static void adopt(Call *call, Spec *spec)
{
    State *state = call_edit(call);
    spec_free(state->spec);
    state->spec = spec;
}

/* Makes the stack the model. If the job is stopped, that is the stack of the finished members. */
static bool fit_stack(Auto *run)
{
    Call *call = run->call;
    Spec *stack = run->recipe.stack;
    if (!call_admit(call, pipeline_cost(stack, run->data, run->data->rows), "auto")) {
        return false;
    }
    job_begin(call->job, "fitting");
    const FitRequest request = {.data = run->data,
                                .train = dataset_all(run->data),
                                .specs = (const Spec *const[]){stack},
                                .variants = 1,
                                .seed = whole_fit_seed(call->state->options.seed),
                                .split = NO_SPLIT,
                                .details = true,
                                .job = run->scoring,
                                .watch = &(FitWatch){run, call->job, take_member}};
    Pipeline *model = pipeline_fit(&request, call->error);
    if (!model) {
        return false;
    }
    *call->error = (Error){};
    if (run->finished < stack->member_count) {
        report_note(call->report, "stopped early, so the stack has the first %zu of %zu members",
                    run->finished, stack->member_count);
    }
    while (stack->member_count > run->finished) {
        spec_free(stack->members[--stack->member_count]);
    }
    spec_free(model->spec);
    model->spec = spec_copy(stack);
    adopt(call, spec_copy(stack));
    call_keep_model(call, model);
    return true;
}

/* Returns the first member that is not reliably worse than the stack, or the number of members. */
static size_t judge_members(const Auto *run, const Evaluation *stack, const char **standings)
{
    const Score *score = &stack->scores[run->metric->id];
    size_t simplest = run->finished;
    double beaten_baseline = NAN;
    for (size_t m = 0; m < run->finished; m++) {
        if (!run->members[m]) {
            continue;
        }
        const Score *own = &run->members[m]->scores[run->metric->id];
        const Contrast contrast = contrast_of(score, own, run->metric, run->plan);
        const bool worse =
            contrast_is_gain(&contrast) && contrast_matters(&contrast, run->metric, own->expect);
        /* As in compare: no better than that, but too uneven to test. */
        const bool erratic = metric_gain(run->metric, own->expect, beaten_baseline) <= 0;
        if (worse && spec_is_baseline(run->recipe.stack->members[m])) {
            beaten_baseline = own->expect;
        }
        standings[m] = worse               ? "worse"
                       : erratic           ? "erratic"
                       : isnan(contrast.p) ? "untested"
                                           : "unclear";
        simplest = worse || erratic || !isfinite(own->expect) ? simplest : MIN(simplest, m);
    }
    if (simplest < run->finished) {
        standings[simplest] = "simplest";
    }
    return simplest;
}

static void report_simplest(const Auto *run, size_t simplest)
{
    Report *report = run->call->report;
    if (simplest == run->finished) {
        report_field(report, "simplest", value_null());
        report_line(report, "The stack is worth having: each member alone is reliably worse.");
        return;
    }
    char *spec = member_text(run, simplest);
    report->action = text_format("model %s", spec);
    report_field(report, "simplest", value_text(spec));
    report_line(report, "Simplest model that is not reliably worse: %s, expect %s %s.",
                run->recipe.labels[simplest], run->metric->name,
                score_text(member_expect(run, simplest)).chars);
    report_line(report, "To adopt it, press A or run `%s`", report->action);
    free(spec);
}

static void report_added(Report *report, const Strings *added)
{
    static const GridColumn columns[] = {{.key = "name"}};
    Grid *grid = report_grid(report, "added", GRID_RECORDS, columns, COUNT_OF(columns));
    Text names = {};
    for (size_t i = 0; i < added->count; i++) {
        grid_add_row(grid, (Value[]){value_text(added->items[i])});
        text_add_listed(&names, added->items[i], i, added->count);
    }
    if (added->count > 0) {
        report_line(report, "Added to the features, as %s: %s.",
                    added->count > 1 ? "they help" : "it helps", names.chars);
    }
    text_free(&names);
}

static bool report_stack(const Auto *run, const Strings *added)
{
    Call *call = run->call;
    const Pipeline *model = call_model(call);
    const Evaluation *evaluation = model ? call_own_evaluation(call) : nullptr;
    Study study;
    Evaluation *baseline = evaluation && call_own_study(call, &study)
                               ? study_baseline(&study, call->job, call->error)
                               : nullptr;
    if (!baseline) {
        return false;
    }
    const size_t folds = plan_count(study.plan);
    char *spec = spec_text(model->spec);
    char *name = spec_label(model->spec);
    char *subject = text_format("%s on %s rows", name, number_grouped(run->data->rows).chars);
    report_field(call->report, "rows", value_integer(run->data->rows));
    report_field(call->report, "model", value_text(spec));
    report_field(call->report, "folds", value_integer(folds));
    report_field(call->report, "metric", value_text(run->metric->name));
    report_score_line(call, subject, evaluation);
    report_against_baseline(call, study.data, evaluation, baseline, study.plan);
    const char *standings[MEMBER_LIMIT] = {};
    const size_t simplest = judge_members(run, evaluation, standings);
    list_members(run, call->report, model->fitted.cross_fitted, standings);
    report_simplest(run, simplest);
    report_added(call->report, added);
    report_scores(call, run->data, evaluation, baseline);
    report_line(call->report,
                "The scores are from the stack's own %s, and allow for the early stopping and the "
                "blending.",
                folds > 1 ? "folds" : "held-out tenth");
    if (call->state->scheme.column != NO_COLUMN) {
        report_note(call->report, "the stack's folds follow the structure, not the scheme's "
                                  "column=; run the scheme to score it on that column's parts");
    }
    report_notes(call->report, &model->fitted.notes);
    evaluation_free(baseline);
    free(subject);
    free(name);
    free(spec);
    return true;
}

static bool keep_recipe(Auto *run)
{
    Call *call = run->call;
    const State *state = call->state;
    if (!state->spec->type->cross_fitted) {
        return FAIL(call->error,
                    "members=current needs a stack, and the model is %s; leave it out, "
                    "or run `model stack ...` first",
                    state->spec->type->name);
    }
    const ParamSpec *learned = outputs_learned_param(state->spec);
    if (learned) {
        return FAIL(call->error,
                    "%s= acts on the stack's own folds, so they cannot score it; run `kfold`",
                    learned->name);
    }
    if (call_given(call, "effort")) {
        return FAIL(call->error, "effort= chooses the members, so it cannot go with "
                                 "members=current; leave one out");
    }
    run->recipe = recipe_of(state->spec, state->target.task);
    run->data = call_dataset(call);
    return run->data != nullptr;
}

static bool choose_recipe(Auto *run, Strings *added)
{
    Call *call = run->call;
    const ParamSpec *learned = outputs_learned_param(call->state->spec);
    if (learned) {
        report_note(call->report,
                    "the stack goes without %s=%s; `set` it again, and score that with `kfold`",
                    learned->name, spec_value(call->state->spec, learned->name)->text);
    }
    const double threshold = spec_number(call->state->spec, "threshold");
    /* Of the model that is being replaced only a fixed threshold and the loss count. */
    Spec *plain = spec_parse("linear", &(Error){});
    if (call->state->target.task == TASK_REGRESSION) {
        spec_take_loss(plain, call->state->spec);
    }
    adopt(call, plain);
    run->data = try_unselected_columns(call, added) ? call_dataset(call) : nullptr;
    if (run->data) {
        run->recipe = recipe_for(run->data, (Effort)call_option(call, "effort")->number);
        recipe_take_loss(&run->recipe, call->state->spec);
        spec_take_costs(run->recipe.stack, &run->data->costs);
    }
    if (run->data && !isnan(threshold) && threshold != 0.5) {
        spec_set(run->recipe.stack, "threshold", number_exact(threshold).chars, &(Error){});
    }
    return run->data != nullptr;
}

static bool run_auto(Call *call)
{
    Job *stoppable = call->job;
    Job scoring = {.runner = stoppable->runner};
    Auto run = {.call = call, .scoring = &scoring};
    Strings added = {};
    const bool current = text_equal(call_option(call, "members")->word, "current");
    bool ok = current ? keep_recipe(&run) : choose_recipe(&run, &added);
    run.metric = state_metric(call->state);
    ok = ok && fit_stack(&run);
    call->job = &scoring;
    ok = ok && report_stack(&run, &added);
    call->job = stoppable;
    for (size_t m = 0; m < run.finished; m++) {
        evaluation_free(run.members[m]);
    }
    plan_free(run.plan);
    spec_free(run.recipe.stack);
    strings_free(&added);
    return ok;
}

const Command auto_command = {
    .name = "auto",
    .summary = "build the best model for this table, and score it",
    .details =
        "Fits a stack of linear models, boosted trees and networks whose number and settings "
        "follow from the table's size, and makes it the model. First, unless the features have "
        "been chosen, it tries each date and text column that starts unselected, and keeps those "
        "that help. Ctrl-C keeps the members that have finished.\n\n"
        "The scores come from the stack's own folds, which follow the structure: each row is "
        "predicted by fits that did not see it, stopped and blended on other rows. They lean to "
        "the cautious side, as new rows get the mean of all the folds' fits. `final`, "
        "`importance`, plots, `predict` and `save model` use this same fit; `kfold` fits the whole "
        "stack again for each fold.\n\n"
        "Each member is marked worse than the stack, or unclear where these rows do not show that. "
        "The plainest that is not reliably worse is named, and on the screen A adopts it.\n\n"
        "  auto effort=best\n"
        "  model stack ridge forest; auto members=current",
    .options = PARAM_SPECS(&effort_option, &members_option),
    .needs_table = true,
    .evaluates = true,
    .shown = SHOWN_AS_COMPARISON,
    .rerun = "auto members=current",
    .run = run_auto,
};
