#include "command/lab/lab.h"

#include "base/words.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

/* The call as it would be with the candidate that decides which rows are in use. The caller
 * releases *state. */
static Call call_for(const Call *call, const Candidates *candidates, State **state)
{
    const Spec *decisive = candidates->specs[0];
    for (size_t i = 0; i < candidates->count; i++) {
        decisive = spec_drops_rows(candidates->specs[i]) ? candidates->specs[i] : decisive;
    }
    *state = state_copy(call->state);
    spec_free((*state)->spec);
    (*state)->spec = spec_copy(decisive);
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

void lab_notes(Report *report, const Evaluation *evaluation)
{
    report_notes(report, &evaluation->notes);
    report_twins(report, evaluation);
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

Value lab_interval(double low, double high, double ends[2])
{
    ends[0] = low;
    ends[1] = high;
    return isfinite(low) && isfinite(high) ? value_numbers(ends, 2) : value_null();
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

bool sweep_read(Call *call, size_t most, Sweep *sweep)
{
    const Spec *spec = call->state->spec;
    const char *name = call->words.count > 0 ? call->words.items[0].text : sweep_complexity(spec);
    if (!name) {
        return FAIL(call->error,
                    "%s has no complexity parameter; choose another model, or name a parameter",
                    spec->type->name);
    }
    sweep->param = spec_param(spec, name, call->error);
    if (!sweep->param || !spec_check_task(spec, call->state->target.task, call->error)) {
        return false;
    }
    if (call->words.count > 1) {
        if (!param_expand(sweep->param, call->words.items[1].text, &sweep->values, call->error)) {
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

Places places_of_numbers(const double *numbers, size_t count)
{
    const Places places = {mem_small(count, sizeof(double)), mem_small(count, sizeof(uint32_t)),
                           count};
    for (size_t i = 0; i < count; i++) {
        places.x[i] = numbers[i];
        places.order[i] = (uint32_t)i;
    }
    Error ignored = {0}; /* they would only be joined in the order given */
    (void)sort_order(places.x, count, places.order, &ignored);
    return places;
}

Places places_of_sweep(const Sweep *sweep, Plot *plot)
{
    const size_t count = sweep->values.count;
    double *x = mem_small(count, sizeof *x);
    double low = INFINITY;
    double high = -INFINITY;
    bool numeric = param_is_numeric(sweep->param);
    for (size_t i = 0; i < count; i++) {
        x[i] = spec_number(sweep->candidates.specs[i], sweep->param->name);
        numeric = numeric && !isnan(x[i]);
        low = fmin(low, x[i]);
        high = fmax(high, x[i]);
    }
    for (size_t i = 0; !numeric && i < count; i++) {
        x[i] = (double)i;
        strings_add(&plot->labels, "%s", sweep->values.items[i]);
    }
    const bool uneven = count > 2 && fabs(x[count - 1] - x[count - 2]) > 4 * fabs(x[1] - x[0]);
    plot->log_x = numeric && low > 0 && high > 20 * low && uneven;
    plot->log_x = plot->log_x || (numeric && low > 0 && sweep->param->kind == PARAM_REAL &&
                                  sweep->param->logarithmic);
    const Places places = places_of_numbers(x, count);
    free(x);
    return places;
}

void places_free(Places *places)
{
    free(places->x);
    free(places->order);
}

Series *plot_add_line(Plot *plot, const char *name, SeriesRole role, const Places *places,
                      const double *y, Error *error)
{
    Series *series = plot_add_series(plot, name, SERIES_LINE, role, places->count, error);
    for (size_t i = 0; series && i < places->count; i++) {
        series->x[i] = places->x[places->order[i]];
        series->y[i] = y[places->order[i]];
    }
    return series;
}

/* A score far worse than the middling ones would flatten the rest, so it does not set the axis. */
static bool has_wild_score(const double *scores, size_t count, const Metric *metric)
{
    double best = NAN;
    double worst = NAN;
    for (size_t i = 0; i < count; i++) {
        best = metric->lower_is_better ? fmin(best, scores[i]) : fmax(best, scores[i]);
        worst = metric->lower_is_better ? fmax(worst, scores[i]) : fmin(worst, scores[i]);
    }
    return metric->lower_is_better ? worst > 20 * best : worst < fmin(best, 0) - 1;
}

/* An unseen series that stretches the axis over the test scores that are not wild. */
static bool keep_tame_in_view(Plot *plot, const Places *places, double *scores,
                              const Metric *metric, Error *error)
{
    double best = NAN;
    for (size_t i = 0; i < places->count; i++) {
        best = metric->lower_is_better ? fmin(best, scores[i]) : fmax(best, scores[i]);
    }
    for (size_t i = 0; i < places->count; i++) {
        scores[i] = has_wild_score((double[]){best, scores[i]}, 2, metric) ? NAN : scores[i];
    }
    return plot_add_line(plot, "", ROLE_TEST, places, scores, error) != NULL;
}

bool plot_add_scores(Plot *plot, const Places *places, const Evaluations *results,
                     const Metric *metric, Error *error)
{
    double *y = mem_small(places->count, sizeof *y);
    for (size_t i = 0; i < places->count; i++) {
        y[i] = results->items[i]->scores[metric->id].train;
    }
    bool ok = plot_add_line(plot, "train", ROLE_TRAIN, places, y, error) != NULL;
    for (size_t i = 0; i < places->count; i++) {
        y[i] = results->items[i]->scores[metric->id].test;
    }
    Series *test = ok ? plot_add_line(plot, "test", ROLE_TEST, places, y, error) : NULL;
    ok = test && plot_add_band(plot, test, error);
    for (size_t i = 0; ok && i < places->count; i++) {
        const Score *score = &results->items[places->order[i]]->scores[metric->id];
        const double spread = score->resampled ? score->standard_error : score->sd;
        test->low[i] = score->test - spread;
        test->high[i] = score->test + spread;
    }
    if (ok && has_wild_score(y, places->count, metric)) {
        test->clipped = true;
        ok = keep_tame_in_view(plot, places, y, metric, error);
    }
    free(y);
    return ok;
}
