#include "base/suggest.h"
#include "command/data/columns.h"
#include "command/selection.h"
#include "data/distinct.h"
#include "data/expr/lineage.h"
#include "data/profile.h"

#include <stdlib.h>
#include <strings.h>

static bool choose_task(Call *call, const Column *column, Target *target)
{
    target->transform = (Transform)call_option(call, "transform")->number;
    if (call_given(call, "task")) {
        const bool classes = text_equal(call_option(call, "task")->word, "classification");
        target->task = classes ? TASK_CLASSIFICATION : TASK_REGRESSION;
    } else {
        target->task = call_given(call, "exposure") && column->values ? TASK_REGRESSION
                       : target->transform ? selection_plain_task(column)
                                           : selection_default_task(call->state, target->column);
    }
    if (column->codes && (target->task == TASK_REGRESSION || target->transform)) {
        return FAIL(call->error,
                    "%s needs numbers, but '%s' holds text; try `type %s number` first",
                    target->transform ? "transform=" : "regression", column->name, column->name);
    }
    if (target->transform && target->task != TASK_REGRESSION) {
        return FAIL(call->error, "transform= is for regression; use `task=regression` with it");
    }
    if (call_given(call, "positive") && target->task == TASK_REGRESSION) {
        return FAIL(call->error,
                    "positive= names a class, but '%s' is a number to regress on; use "
                    "`task=classification` with it",
                    column->name);
    }
    return true;
}

/* Settles the column of the option `role`, which is weight or exposure. */
static bool choose_role(Call *call, const char *role, const Sample *rows, size_t target,
                        size_t *column)
{
    const Table *table = call->state->table;
    if (!call_given(call, role)) {
        return true;
    }
    if (!table_find(table, call_option(call, role)->text, column, call->error)) {
        return false;
    }
    return *column == target
               ? FAIL(call->error, "the target cannot be its own %s; name another column", role)
               : target_check_weights(table->columns[*column], rows, role, call->error);
}

static bool comes_from_target(const Table *table, size_t column, size_t target)
{
    uint8_t *flags = mem_small(table->column_count, sizeof *flags);
    flags[target] = 1;
    const bool derived = !lineage_pass_flags(table, flags, &(Error){0}) || flags[column];
    free(flags);
    return derived;
}

static bool choose_weights(Call *call, const Sample *rows, Target *target)
{
    if (!choose_role(call, "weight", rows, target->column, &target->weight) ||
        !choose_role(call, "exposure", rows, target->column, &target->exposure)) {
        return false;
    }
    if (target->exposure == NO_COLUMN) {
        return true;
    }
    if (target->task != TASK_REGRESSION) {
        return FAIL(call->error, "exposure= is for regression; for classes use weight=");
    }
    if (target->transform) {
        return FAIL(call->error, "exposure= does not go with transform=; for a rate that is never "
                                 "negative, give the model loss=poisson");
    }
    if (comes_from_target(call->state->table, target->exposure, target->column)) {
        report_note(call->report, "the exposure is derived from the target, so scores are "
                                  "optimistic unless it is known before the target is");
    }
    return true;
}

/* Survey weights are often whole numbers too, but do not stand for rows that were seen. */
static void note_weights(Call *call, const Target *before, const Target *target, const Sample *rows)
{
    constexpr double MANY_COPIES = 20;
    if (before->weight != NO_COLUMN && target->weight == NO_COLUMN) {
        report_note(call->report, "weight= is off, as it was not given again");
    }
    if (before->exposure != NO_COLUMN && target->exposure == NO_COLUMN) {
        report_note(call->report, "exposure= is off, as it was not given again");
    }
    if (target->weight == NO_COLUMN) {
        return;
    }
    const double *weights = call->state->table->columns[target->weight]->values;
    double total = 0, count = 0;
    bool whole = true;
    for (size_t i = 0; i < rows->size; i++) {
        const double weight = weights[sample_row(rows, i)];
        if (weight > 0) {
            total += weight;
            count++;
            whole &= weight == floor(weight);
        }
    }
    if (whole && total > MANY_COPIES * count) {
        const NumberText mean = number_rounded(total / count, 3);
        report_note(call->report,
                    "a row acts as %s copies on average, also against penalties and limits such as "
                    "min_samples_leaf; unless the weights count rows, `derive` them divided by %s",
                    mean.chars, mean.chars);
    }
}

/* Exactly, else as the same number or in another letter case. */
static bool find_class(const char *typed, char *const *names, size_t count, bool numbers,
                       size_t *found, Error *error)
{
    char *end = NULL;
    const double number = strtod(typed, &end);
    const bool numeric = numbers && end != typed && *end == '\0';
    Suggestion suggestion = {.typed = typed};
    Text all = {0};
    *found = count;
    for (size_t k = 0; k < count; k++) {
        const bool alike =
            numeric ? strtod(names[k], NULL) == number : strcasecmp(names[k], typed) == 0;
        if (text_equal(names[k], typed) || (alike && *found == count)) {
            *found = k;
        }
        suggest_offer(&suggestion, names[k]);
        text_add(&all, "%s", k ? "" : "the classes are ");
        text_add_listed(&all, names[k], k, count);
    }
    if (*found == count) {
        suggest_error(&suggestion, "class", count ? text_chars(&all) : "the column is empty",
                      error);
    }
    text_free(&all);
    return *found < count;
}

/* Settles the positive class, and appends each class's share of the rows. */
static bool survey_classes(Call *call, const Column *column, const Sample *rows, Arena *arena,
                           Target *target, Text *shares)
{
    Distinct classes;
    if (!distinct_values(column, rows, CLASS_LIMIT, arena, &classes, call->error)) {
        return false;
    }
    if (classes.count > CLASS_LIMIT) {
        return FAIL(call->error, "'%s' has more classes than the limit of %s; %s", column->name,
                    number_grouped(CLASS_LIMIT).chars,
                    column->values ? "use `task=regression`" : "choose another target");
    }
    size_t *counts = ARENA_ZEROED(arena, size_t, classes.count);
    char **names = distinct_names(&classes, column, arena, call->error);
    size_t positive = classes.count - 1, total = 0;
    const char *wanted = call_option(call, "positive")->text;
    if (!names || (wanted && !find_class(wanted, names, classes.count, column->values != NULL,
                                         &positive, call->error))) {
        return false;
    }
    if (wanted && classes.count > 2) {
        return FAIL(
            call->error,
            "positive= needs two classes, but '%s' has %zu; `derive` a column that is 1 for "
            "that class, and make it the target",
            column->name, classes.count);
    }
    target->positive = wanted ? mem_string(names[positive]) : NULL;
    for (size_t i = 0; i < rows->size; i++) {
        if (classes.codes[i] >= 0) {
            counts[classes.codes[i]]++;
            total++;
        }
    }
    positive = !wanted && classes.count == 2 ? target_default_positive(names, counts) : positive;
    for (size_t k = 0; k < classes.count; k++) {
        char *entry =
            text_format("%s %.3g%%%s", names[k], 100.0 * (double)counts[k] / (double)total,
                        classes.count == 2 && k == positive ? " (positive)" : "");
        text_add_listed(shares, entry, k, classes.count);
        free(entry);
    }
    return true;
}

static Value name_of(const Table *table, size_t column)
{
    return value_text(column == NO_COLUMN ? nullptr : table->columns[column]->name);
}

static void report_target(Call *call)
{
    const State *state = call->state;
    columns_report_target(call);
    if (state->target.column != NO_COLUMN) {
        report_field(call->report, "target",
                     value_text(state->table->columns[state->target.column]->name));
        report_field(call->report, "task", value_text(selection_task_name(state->target.task)));
        report_field(call->report, "weight", name_of(state->table, state->target.weight));
        report_field(call->report, "exposure", name_of(state->table, state->target.exposure));
    }
}

static bool run_target(Call *call)
{
    if (call->words.count == 0 && call->options.count == 0) {
        report_target(call);
        return true;
    }
    const Table *table = call->state->table;
    Target target = target_of(call->state->target.column, TASK_REGRESSION);
    if (call->words.count > 0 &&
        !table_find(table, call->words.items[0].text, &target.column, call->error)) {
        return false;
    }
    if (target.column == NO_COLUMN) {
        return FAIL(call->error, "there is no target yet; name a column, as in `target COL`");
    }
    const Column *column = table->columns[target.column];
    Arena arena = {0};
    Sample rows;
    Text shares = {0};
    const bool ok = choose_task(call, column, &target) &&
                    selection_visible_rows(call->state, &arena, &rows, call->error) &&
                    choose_weights(call, &rows, &target) &&
                    (!target.transform ||
                     target_check_transform(target.transform, column->name,
                                            profile_summary(column, &rows).min, call->error)) &&
                    (target.task == TASK_REGRESSION ||
                     survey_classes(call, column, &rows, &arena, &target, &shares));
    if (ok) {
        note_weights(call, &call->state->target, &target, &rows);
        selection_set_target(call_edit(call), target, &call->report->notes);
        report_target(call);
        if (shares.length > 0) {
            report_line(call->report, "classes: %s", text_chars(&shares));
        }
        if (!call_given(call, "task")) {
            columns_report_codes(call);
        }
        columns_report_left_out(call, true);
    }
    text_free(&shares);
    arena_free(&arena);
    return ok;
}

const Command target_command = {
    .name = "target",
    .usage = "[COL]",
    .summary = "choose the column to predict",
    .details =
        "It starts as the last usable column. Text and two-valued columns are classes. So are "
        "whole numbers that look like codes, by the column's name (class, type, digit) or because "
        "rows with neighbouring codes are no more alike than any others. "
        "Ratings, counts and other numbers are for regression, and `task=` overrules the guess. "
        "The former target rejoins the features unless "
        "they were named one by one, and a "
        "model that does not do the new task gives way to linear or logistic.\n\n"
        "With `transform=log`, models fit the logarithm, and with `log1p` that of the target plus "
        "1, which allows zeros. Predictions are still of the mean, in the target's own units, and "
        "so are the scores.\n\n"
        "With `weight=`, a row of weight 3 counts as three copies of it, in fits and in scores, "
        "but stays on one side of every split and is one row to the intervals. With `exposure=`, "
        "such as the years that a policy ran, models fit the target per unit of exposure, and a "
        "prediction is that rate times the row's exposure. Neither column is a feature, and rows "
        "where one is 0 or missing are left out.\n\n"
        "  target price transform=log\n"
        "  target claims exposure=years\n"
        "  target quality task=classification\n"
        "  target outcome positive=relapse",
    .options = PARAM_SPECS(
        &(const ParamSpec){"task", PARAM_CHOICE,
                           .words = PARAM_WORDS("regression", "classification"),
                           .help = "overrides what the column suggests"},
        &(const ParamSpec){
            "positive", PARAM_TEXT,
            .help = "the positive class of two; else the one that says yes, or the rarer"},
        &(const ParamSpec){"transform", PARAM_CHOICE, "none", .words = transform_names,
                           .help = "what models fit in place of the target"},
        &(const ParamSpec){"weight", PARAM_COLUMN,
                           .help = "how much each row counts, in fits and scores"},
        &(const ParamSpec){"exposure", PARAM_COLUMN,
                           .help = "what the target is a total over: years, area, visits"}),
    .most_words = 1,
    .takes = TAKES_COLUMNS,
    .needs_table = true,
    .sets = true,
    .run = run_target,
};
