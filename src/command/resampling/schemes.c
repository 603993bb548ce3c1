/* holdout, kfold, loo and bootstrap, and scheme, which chooses among them. */
#include "command/resampling/options.h"
#include "command/resampling/scores.h"
#include "command/searches.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

extern const Command kfold_command, holdout_command, loo_command, bootstrap_command;

static const Command *const scheme_commands[] = {[SCHEME_KFOLD] = &kfold_command,
                                                 [SCHEME_HOLDOUT] = &holdout_command,
                                                 [SCHEME_LOO] = &loo_command,
                                                 [SCHEME_BOOTSTRAP] = &bootstrap_command};

/* The size, if there is one, is the call's word at `position`. */
static bool adopt_scheme(Call *call, SchemeKind kind, size_t position)
{
    const char *size = position < call->words.count ? call->words.items[position].text : NULL;
    Scheme scheme;
    if (!scheme_read(call, kind, size, &scheme)) {
        return false;
    }
    Structure structure = call->state->structure;
    if (!splits_may_follow(call, scheme.column) ||
        (structure_is_given(call) &&
         !(structure_read(call, &structure) && structure_choose(call, &structure)))) {
        return false;
    }
    if (scheme.repeats > 1 && structure.kind == STRUCTURE_TIME) {
        report_note(call->report,
                    "splits by time are the same each time, so they are not repeated");
    }
    if (!scheme_equal(&call->state->scheme, &scheme)) {
        call_edit(call)->scheme = scheme;
    }
    return true;
}

static void add_coefficient(Grid *grid, const Coefficients *coefficients,
                            const Evaluation *evaluation, size_t c)
{
    const double *interval = evaluation->coefficient_intervals[c];
    double ends[2];
    grid_add_row(grid, (Value[]){value_text(coefficients->names.items[c]),
                                 value_number(coefficients->values[c]),
                                 value_interval(interval[0], interval[1], ends)});
}

/* Where there are too many to show, those that weigh the most come first in the text. */
static bool list_coefficients(Call *call, const Coefficients *coefficients,
                              const Evaluation *evaluation)
{
    enum { SHOWN = 30 };
    static const GridColumn members[] = {
        {.key = "name"}, {.key = "value"}, {.key = "ci", .show = SHOW_INTERVAL}};
    static const GridColumn shown[] = {{.title = "coefficient"},
                                       {.title = "value"},
                                       {.title = "95% interval", .show = SHOW_INTERVAL}};
    const size_t count = coefficients->names.count;
    Arena arena = {0};
    double *keys = ARENA_ARRAY(&arena, double, count);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, count);
    bool ok = arena_ok(&arena, call->error);
    for (size_t c = 0; ok && c < count; c++) {
        keys[c] = c == 0 ? -INFINITY : count > SHOWN ? -fabs(coefficients->standardised[c]) : 0;
    }
    ok = ok && sort_order(keys, count, order, call->error);
    if (ok) {
        Grid *all =
            report_grid(call->report, "coefficients", GRID_RECORDS, members, COUNT_OF(members));
        for (size_t c = 0; c < count; c++) {
            add_coefficient(all, coefficients, evaluation, c);
        }
        Grid *text = report_grid(call->report, NULL, GRID_RECORDS, shown, COUNT_OF(shown));
        text->text_rows = SHOWN;
        for (size_t c = 0; c < count; c++) {
            add_coefficient(text, coefficients, evaluation, order[c]);
        }
    }
    arena_free(&arena);
    return ok;
}

static bool report_coefficients(Call *call, const Dataset *data, const Evaluation *evaluation)
{
    const Pipeline *model = call_model(call);
    Coefficients coefficients = {0};
    const bool ok =
        model && pipeline_coefficients(model, 0, data, &coefficients, call->error) &&
        (coefficients.names.count == 0 || list_coefficients(call, &coefficients, evaluation));
    coefficients_free(&coefficients);
    return ok;
}

static bool run_resampling(Call *call)
{
    SchemeKind kind = SCHEME_KFOLD;
    while (scheme_commands[kind] != call->command) {
        kind++;
    }
    Study study;
    const Evaluation *kept = adopt_scheme(call, kind, 0) ? call_evaluation(call) : NULL;
    const Evaluation *baseline = kept ? call_baseline(call) : NULL;
    if (!baseline || !call_study(call, &study)) {
        return false;
    }
    const Dataset *data = study.data;
    study.candidates = &(Candidate){.spec = call->state->spec};
    study.count = 1;
    searches_record(call, &study, &kept);
    Evaluation corrected = *kept;
    const size_t searched = searches_allow_for(call, data, call->state->spec, &corrected);
    char *model = spec_text(call->state->spec);
    char *scheme = scheme_text(&call->state->scheme, call->state);
    char *name = spec_label(call->state->spec);
    char *subject =
        text_format("%s, %s on %s rows", name, scheme, number_grouped(data->rows).chars);
    report_field(call->report, "rows", value_integer(data->rows));
    report_field(call->report, "model", value_text(model));
    report_field(call->report, "scheme", value_text(scheme));
    report_score_line(call, subject, &corrected);
    report_scores(call, data, &corrected, baseline);
    report_search(call->report, searched);
    report_against_baseline(call, data, &corrected, baseline, study.plan);
    free(subject);
    free(name);
    free(scheme);
    free(model);
    return kind != SCHEME_BOOTSTRAP || report_coefficients(call, data, kept);
}

static const char *scheme_keyword(size_t index, const char **summary)
{
    if (index >= COUNT_OF(scheme_commands)) {
        return NULL;
    }
    *summary = scheme_commands[index]->summary;
    return scheme_commands[index]->name;
}

static bool check_options_of(Call *call, const Command *command)
{
    for (size_t i = 0; i < call->options.count; i++) {
        const char *name = call->options.items[i].name;
        if (!command_has_option(command, name)) {
            return FAIL(call->error, "%s takes no %s=; see `help %s`", command->name, name,
                        command->name);
        }
    }
    return true;
}

static bool run_scheme(Call *call)
{
    if (call->words.count == 0 && call->options.count > 0) {
        return FAIL(call->error,
                    "the options need a kind of scheme before them: `scheme kfold ...`");
    }
    size_t kind = 0;
    if (call->words.count > 0 &&
        !(call_keyword(call, "scheme", &kind) && check_options_of(call, scheme_commands[kind]) &&
          adopt_scheme(call, (SchemeKind)kind, 1))) {
        return false;
    }
    char *scheme = scheme_text(&call->state->scheme, call->state);
    report_field(call->report, "scheme", value_text(scheme));
    report_line(call->report, "scheme %s", scheme);
    free(scheme);
    return true;
}

const Command holdout_command = {
    .name = "holdout",
    .usage = "[FRACTION]",
    .summary = "train on some rows and score on the rest",
    .details =
        "Holds out FRACTION of the rows, 0.25 unless given: at random along the structure, or the "
        "latest under time, or those that a column names. It also sets the scheme.\n\n"
        "  holdout 0.3 repeats=20\n"
        "  holdout column=part train=early test=late",
    .options = PARAM_SPECS(&repeats_option, &seed_option, &stratify_option, STRUCTURE_OPTIONS,
                           &column_option, &train_option, &test_option),
    .most_words = 1,
    .needs_table = true,
    .evaluates = true,
    .shown = SHOWN_AS_SCORES,
    .run = run_resampling,
};

const Command kfold_command = {
    .name = "kfold",
    .usage = "[K]",
    .summary = "score each of K folds by a model trained on the others",
    .details = "K is 5 unless given. The folds are shuffled, keep the classes' shares and follow "
               "the structure; for independent rows they are scikit-learn's for the same seed. "
               "Under time each fold is scored by a model trained on earlier rows only. With "
               "column= each level is a fold. It also sets the scheme.\n\n"
               "expect is the score to believe, and the interval is its. test is the plain mean "
               "over the folds, as scikit-learn gives it.\n\n"
               "  kfold 10 repeats=3\n"
               "  kfold group=patient\n"
               "  kfold 4 time=date gap=7",
    .options = PARAM_SPECS(&repeats_option, &seed_option, &shuffle_option, &stratify_option,
                           STRUCTURE_OPTIONS, &column_option),
    .most_words = 1,
    .needs_table = true,
    .evaluates = true,
    .shown = SHOWN_AS_SCORES,
    .run = run_resampling,
};

const Command loo_command = {
    .name = "loo",
    .summary = "score each row by a model trained on all the others",
    .details = "Leave-one-out; under groups it leaves out a group, and under time each of the "
               "latest times. knn and the linear models for regression have an exact shortcut for "
               "single rows; where it is taken, the training scores are those of the fit to all "
               "rows. Other models are refitted for each row. It also sets the scheme.",
    .options = PARAM_SPECS(STRUCTURE_OPTIONS),
    .needs_table = true,
    .evaluates = true,
    .shown = SHOWN_AS_SCORES,
    .run = run_resampling,
};

const Command bootstrap_command = {
    .name = "bootstrap",
    .usage = "[B]",
    .summary = "refit on B redrawn tables and score on the rows left out",
    .details = "B is 200 unless given. It draws rows, groups, or blocks of time. Train is the "
               "score of the fit to all rows, and test the mean out-of-bag score. The first is "
               "optimistic and the second pessimistic, so .632 blends them, and .632+ leans "
               "towards test the more the model overfits. Coefficients get intervals too, which "
               "allow for a penalty's pull towards 0. It also sets the scheme.",
    .options = PARAM_SPECS(&seed_option, STRUCTURE_OPTIONS),
    .most_words = 1,
    .needs_table = true,
    .evaluates = true,
    .shown = SHOWN_AS_SCORES,
    .run = run_resampling,
};

const Command scheme_command = {
    .name = "scheme",
    .usage = "[holdout|kfold|loo|bootstrap [SIZE]]",
    .summary = "choose the resampling without running it",
    .details = "Curves, comparisons, searches, diagnoses and plots of held-out rows all use the "
               "scheme, which starts as `kfold 5`. Each kind takes the size and options of its own "
               "command. With no words it shows the scheme.\n\n"
               "  scheme kfold 10 repeats=3",
    .options = PARAM_SPECS(&repeats_option, &seed_option, &shuffle_option, &stratify_option,
                           STRUCTURE_OPTIONS, &column_option, &train_option, &test_option),
    .most_words = 2,
    .keyword = scheme_keyword,
    .needs_table = true,
    .sets = true,
    .run = run_scheme,
};
