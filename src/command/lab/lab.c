#include "command/lab/lab.h"

#include "base/words.h"
#include "command/searches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The call with the rows that the candidates use, but the metric and loss of the current model. The
 * caller releases *state. */
static Call call_for(const Call *call, const Candidates *candidates, State **state)
{
    bool drops = false;
    for (size_t i = 0; i < candidates->count; i++) {
        drops |= spec_drops_rows(candidates->specs[i]);
    }
    *state = state_copy(call->state);
    (*state)->options.metric = state_metric(call->state);
    if (drops != spec_drops_rows(call->state->spec)) {
        spec_free((*state)->spec);
        (*state)->spec = spec_parse(drops ? "linear impute=drop" : "linear", &(Error){});
        spec_take_loss((*state)->spec, call->state->spec);
    }
    Call altered = *call;
    altered.state = *state;
    return altered;
}

const Dataset *lab_dataset(Call *call, const Candidates *candidates)
{
    State *state = NULL;
    Call altered = call_for(call, candidates, &state);
    const Dataset *data = call_dataset(&altered);
    state_release(state);
    return data;
}

bool lab_study(Call *call, const Candidates *candidates, Study *study)
{
    State *state = NULL;
    Call altered = call_for(call, candidates, &state);
    const bool ok = call_study(&altered, study);
    state_release(state);
    study->hooks.self = call;
    study->candidates = candidates->items;
    study->count = candidates->count;
    return ok;
}

void lab_record(const Call *call, const Study *study, const Evaluations *results)
{
    searches_record(call, study, (const Evaluation *const *)results->items);
}

Evaluation lab_corrected(const Call *call, const Dataset *data, const Spec *spec,
                         const Evaluation *evaluation, size_t *searched)
{
    Evaluation corrected = *evaluation;
    *searched = searches_allow_for(call, data, spec, &corrected);
    return corrected;
}

void lab_score_columns(const State *state, GridColumn columns[SCORE_COLUMNS])
{
    const GridColumn usual[SCORE_COLUMNS] = {
        {.key = "train", .title = "train"},
        {.key = "test", .title = "test", .drop_order = 8},
        {.key = "sd"},
        {.key = "expect", .title = "expect"},
        {.key = "ci", .title = "95% interval", .show = SHOW_INTERVAL, .drop_order = 4},
        {.key = "novel", .title = novel_title(state), .drop_order = 1},
    };
    memcpy(columns, usual, sizeof usual);
}

void lab_score_cells(const Score *score, Value cells[SCORE_COLUMNS], double ends[2])
{
    const Value usual[SCORE_COLUMNS] = {value_number(score->train),
                                        value_number(score->test),
                                        value_number(score->sd),
                                        value_number(score->expect),
                                        value_interval(score->low, score->high, ends),
                                        value_number(score->novel)};
    memcpy(cells, usual, sizeof usual);
}

void lab_notes(const Call *call, const Evaluation *evaluation)
{
    report_notes(call->report, &evaluation->notes);
    report_duplicates(call->report, call->state, evaluation);
}

void lab_note_gaps(Report *report, const Evaluations *results, const char *noun,
                   const Strings *labels)
{
    size_t failed = 0;
    size_t first = 0;
    bool unfinished = false;
    for (size_t i = results->count; i-- > 0;) {
        const Evaluation *evaluation = results->items[i];
        failed += evaluation->failure != NULL;
        first = evaluation->failure ? i : first;
        unfinished = unfinished || (!evaluation->failure && !evaluation->complete);
    }
    if (failed == 1) {
        report_note(report, "%s%s failed: %s", noun, labels->items[first],
                    results->items[first]->failure);
    } else if (failed > 1) {
        report_note(report, "%s%s and %zu more failed: %s", noun, labels->items[first], failed - 1,
                    results->items[first]->failure);
    }
    if (unfinished) {
        report_note(report, "stopped early, so some scores are missing or rest on fewer splits");
    }
}

void lab_note_next_degree(Call *call, const Spec *best)
{
    const Dataset *data = call_dataset(call);
    Spec *next = data ? sweep_next_degree(call->state->spec, best, data, call->job) : NULL;
    if (!next) {
        return;
    }
    const size_t degree = spec_count(next, "degree", 1);
    const double columns = pipeline_columns(next, data);
    if (columns <= DESIGN_COLUMN_LIMIT) {
        report_note(call->report,
                    "degree=%zu (%s columns) is past the usual range for this table; "
                    "`curve degree 1..%zu` tries it",
                    degree, number_grouped((size_t)columns).chars, degree);
    } else {
        report_note(call->report, "degree=%zu%s would make too many columns to try", degree,
                    spec_is(next, "interactions", "yes") ? " with interactions" : "");
    }
    spec_free(next);
}

Value lab_value(const Spec *spec, const char *param)
{
    Error impossible = {0};
    const ParamSpec *kind = spec_param(spec, param, &impossible);
    const ParamValue *value = spec_value(spec, param);
    if (!param_is_numeric(kind) || isnan(value->number)) {
        return value_text(value->text);
    }
    const bool whole = kind->kind != PARAM_REAL && !value->fraction;
    return whole ? value_integer((size_t)value->number) : value_number(value->number);
}

Show lab_show(const Strings *values)
{
    enum { LONGEST_TYPED = 10 };
    for (size_t i = 0; i < values->count; i++) {
        if (strlen(values->items[i]) > LONGEST_TYPED) {
            return SHOW_PLAIN;
        }
    }
    return SHOW_EXACT;
}

char *lab_set_command(const Spec *spec, const Strings *params)
{
    Text command = {0};
    text_add(&command, "set");
    for (size_t p = 0; p < params->count; p++) {
        text_add(&command, " %s=", params->items[p]);
        words_quote(&command, spec_value(spec, params->items[p])->text);
    }
    return text_take(&command);
}

/* PARAM=VALUES, as `tune` takes it, serves as well as two words. */
static bool read_sweep_words(const Call *call, const char **name, const char **values)
{
    const Words *words = &call->words;
    *name = words->count > 0 ? words->items[0].text : NULL;
    *values = words->count > 1 ? words->items[1].text : NULL;
    for (size_t i = 0; i < call->options.count; i++) {
        const Word *word = &call->options.items[i];
        if (command_has_option(call->command, word->name)) {
            continue;
        }
        if (*name) {
            return FAIL(call->error,
                        "%s follows one parameter, so leave out '%s='; `set` fixes others",
                        call->command->name, word->name);
        }
        *name = word->name;
        *values = word->text;
    }
    return true;
}

bool sweep_read(Call *call, size_t most, Sweep *sweep)
{
    const Spec *spec = call->state->spec;
    const char *name = NULL, *values = NULL;
    if (!read_sweep_words(call, &name, &values)) {
        return false;
    }
    name = name ? name : sweep_complexity(spec);
    if (!name) {
        return FAIL(call->error,
                    "%s has no complexity parameter; choose another model, or name a parameter",
                    spec->type->name);
    }
    sweep->param = spec_param(spec, name, call->error);
    if (!sweep->param || !spec_check_task(spec, call->state->target.task, call->error)) {
        return false;
    }
    sweep->usual = !values;
    if (values) {
        if (!param_expand(sweep->param, values, &sweep->values, call->error)) {
            return false;
        }
    } else {
        const Dataset *data = call_dataset(call);
        if (!data ||
            !sweep_values(spec, data, sweep->param, most, &sweep->values, call->job, call->error)) {
            return false;
        }
    }
    return candidates_sweep(&sweep->candidates, spec, sweep->param->name, &sweep->values,
                            call->error);
}

NumberText sweep_value_shown(const Sweep *sweep, size_t point)
{
    const Value value = lab_value(sweep->candidates.specs[point], sweep->param->name);
    NumberText text = number_rounded(value.number, 3);
    if (value.kind != VALUE_NUMBER) {
        (void)snprintf(text.chars, sizeof text.chars, "%s", sweep->values.items[point]);
    }
    return text;
}

void sweep_free(Sweep *sweep)
{
    strings_free(&sweep->values);
    candidates_free(&sweep->candidates);
}
