#include "eval/importance.h"
#include "command/lab/lab.h"
#include "eval/correlations.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { SHOWN = 20, FOLDS_FOR_LOO = 5 };

static const ParamSpec method_option = {.name = "method",
                                        .kind = PARAM_CHOICE,
                                        .initial = "permutation",
                                        .words = PARAM_WORDS("permutation", "impurity"),
                                        .help =
                                            "shuffle held-out values, or add up the trees' splits"};
static const ParamSpec shuffles_option = {
    .name = "repeats",
    .kind = PARAM_INTEGER,
    .low = 1,
    .high = 1000,
    .help = "shuffles of each split; else 5, or fewer on large tables"};

/* What predicting the held-out rows costs, in fits. A tree reads only a few of its columns. */
static double predicting_share(const Spec *spec, size_t features)
{
    if (spec->type->encoding == ENCODE_LEVELS) {
        return fmin(0.02, 1 / (double)features);
    }
    return spec->type->linear_family ? 0.01 : 0.1;
}

static bool by_permutation(Call *call, size_t *leaders, Spread *values)
{
    const Spec *spec = call->state->spec;
    const Candidate candidate = {.spec = spec};
    Study study;
    const bool own = state_uses_own_folds(call->state);
    if (!spec_check_task(spec, call->state->target.task, call->error) ||
        !(own ? call_own_study : call_study)(call, &study)) {
        return false;
    }
    study.candidates = own ? study.candidates : &candidate;
    study.count = 1;
    SplitPlan *folds = NULL;
    if (plan_facts(study.plan)->one_row_tests || plan_scheme(study.plan)->kind == SCHEME_LOO) {
        study.candidates = &candidate;
        const Scheme scheme = scheme_as_kfold(
            plan_scheme(study.plan), MAX(MIN(FOLDS_FOR_LOO, dataset_units(study.data) / 2), 2));
        study.plan = folds = plan_new(&scheme, study.data, scheme.seed, call->job, call->error);
        report_note(call->report,
                    "one row or group gives too little to shuffle, so this uses %zu folds",
                    scheme.count);
    }
    bool ok = study.plan != NULL;
    if (ok) {
        const size_t repeats = call_given(call, "repeats")
                                   ? (size_t)call_option(call, "repeats")->number
                                   : importance_repeats(&study);
        const size_t features = study.data->feature_count;
        const double passes = 1 + predicting_share(spec, features) * (double)(repeats * features);
        ok = call_admit(call, study_cost(&study) * passes, "importance") &&
             correlations_group(study.data, leaders, call->job, call->error) &&
             importance_by_permutation(&study, state_metric(call->state), leaders, repeats, values,
                                       call->job, call->error);
    }
    plan_free(folds);
    return ok;
}

static bool by_impurity(Call *call, const Dataset *data, Spread *values)
{
    const Pipeline *model = call_model(call);
    double *shares = mem_small(data->feature_count, sizeof *shares);
    const bool ok = model && pipeline_importances(model, data, shares, call->error);
    for (size_t f = 0; f < data->feature_count; f++) {
        values[f] = (Spread){.mean = shares[f], .sd = NAN};
    }
    free(shares);
    return ok;
}

/* "a + b", from the leader on. The caller frees it. */
static char *group_name(const Dataset *data, const size_t *leaders, size_t leader)
{
    enum { NAMED = 3 };
    Text name = {0};
    size_t size = 1;
    text_add(&name, "%s", data->features[leader].name);
    for (size_t f = 0; f < data->feature_count; f++) {
        if (f != leader && leaders[f] == leader && ++size <= NAMED) {
            text_add(&name, " + %s", data->features[f].name);
        }
    }
    if (size > NAMED) {
        text_add(&name, " + %zu more", size - NAMED);
    }
    return text_take(&name);
}

/* JSON has a row for each feature, and the text one for each group. */
static void list_features(Report *report, const Dataset *data, const size_t *leaders,
                          const Spread *values, const uint32_t *order, size_t groups)
{
    static const GridColumn columns[] = {
        {.key = "name"}, {.key = "value"}, {.key = "sd"}, {.key = "with"}};
    Grid *grid = report_grid(report, "features", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t i = 0; i < groups; i++) {
        const size_t leader = order[i];
        const Spread *value = &values[leader];
        Value cells[] = {value_text(data->features[leader].name), value_number(value->mean),
                         value_number(value->sd), value_null()};
        grid_add_row(grid, cells);
        cells[3] = cells[0];
        for (size_t f = 0; groups < data->feature_count && f < data->feature_count; f++) {
            if (f != leader && leaders[f] == leader) {
                cells[0] = value_text(data->features[f].name);
                grid_add_row(grid, cells);
            }
        }
    }
}

/* The first `groups` of `order` are the leaders, from the most important down. */
static bool report_importances(Call *call, const Dataset *data, const size_t *leaders,
                               const Spread *values, const uint32_t *order, size_t groups,
                               const char *measure)
{
    const GridColumn columns[] = {{.title = "feature"}, {.title = measure}, {.title = "sd"}};
    const size_t shown = MIN(groups, SHOWN);
    const Spread *top = &values[order[0]];
    char *first = group_name(data, leaders, order[0]);
    if (top->mean <= fmax(top->sd, 0)) {
        report_line(call->report, "No feature stands out: even the first is within its sd of zero");
    } else {
        report_line(call->report, "%s relies most on %s", call->state->spec->type->name, first);
    }
    free(first);
    Plot *plot = report_plot(call->report, "importance", "importance of each feature");
    plot_name_axes(plot, measure, "");
    Series *bars = plot_add_series(plot, "", SERIES_BARS, ROLE_TEST, shown, call->error);
    if (!bars || !plot_add_band(plot, bars, call->error)) {
        return false;
    }
    list_features(call->report, data, leaders, values, order, groups);
    Grid *grid = report_grid(call->report, NULL, GRID_RECORDS, columns, COUNT_OF(columns));
    grid->text_rows = SHOWN;
    for (size_t i = 0; i < groups; i++) {
        char *name = i < shown ? group_name(data, leaders, order[i])
                               : mem_string(data->features[order[i]].name);
        const Spread *value = &values[order[i]];
        grid_add_row(
            grid, (Value[]){value_text(name), value_number(value->mean), value_number(value->sd)});
        if (i < shown) {
            strings_add(&plot->labels, "%s", name);
            bars->y[i] = value->mean;
            bars->low[i] = value->mean - value->sd;
            bars->high[i] = value->mean + value->sd;
        }
        free(name);
    }
    return true;
}

static bool run_importance(Call *call)
{
    const Dataset *data = call_dataset(call);
    if (!data) {
        return false;
    }
    const Metric *metric = state_metric(call->state);
    const char *method = call_option(call, "method")->word;
    const bool permuting = text_equal(method, "permutation");
    const size_t count = data->feature_count;
    Spread *values = mem_small(count, sizeof *values);
    double *keys = mem_small(count, sizeof *keys);
    uint32_t *order = mem_small(count, sizeof *order);
    char *measure =
        permuting ? text_format("%s %s", metric->name, metric->lower_is_better ? "added" : "lost")
                  : mem_string("share");
    size_t *leaders = mem_small(count, sizeof *leaders);
    for (size_t f = 0; f < count; f++) {
        leaders[f] = f;
    }
    bool ok = permuting ? by_permutation(call, leaders, values) : by_impurity(call, data, values);
    size_t groups = 0;
    for (size_t f = 0; f < count; f++) {
        keys[f] = leaders[f] == f ? fmin(-values[f].mean, INFINITY) : NAN;
        groups += leaders[f] == f;
    }
    ok = ok && sort_order(keys, count, order, call->error) &&
         report_importances(call, data, leaders, values, order, groups, measure);
    if (ok) {
        report_field(call->report, "method", value_text(method));
        report_field(call->report, "metric", value_text(permuting ? metric->name : NULL));
        report_line(call->report, "%s",
                    permuting
                        ? "Each is how much worse the held-out score gets when it is shuffled. "
                          "Columns that stand in for each other are shuffled together."
                        : "Each is a share of what the splits gained on the training rows, "
                          "which favours columns with many values, even useless ones.");
    }
    free(leaders);
    free(measure);
    free(order);
    free(keys);
    free(values);
    return ok;
}

const Command importance_command = {
    .name = "importance",
    .summary = "how much the model relies on each feature",
    .details =
        "By source column, so a category's levels and a number's powers count together. "
        "Permutation refits on the scheme's splits, shuffles one column of the held-out rows, or "
        "several that stand in for each other "
        "(at most 20,000 a split), and measures how much worse the score gets. Impurity, for "
        "trees, forests and boosting, shares out what their splits gained on the training "
        "rows. Neither shows what causes the target.",
    .options = PARAM_SPECS(&method_option, &shuffles_option),
    .needs_table = true,
    .run = run_importance,
};
