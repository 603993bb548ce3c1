#include "command/state.h"

#include "pipeline/catalog.h"
#include "pipeline/outputs/outputs.h"

#include <stdlib.h>
#include <string.h>

static size_t column_count(const State *state)
{
    return state->table ? state->table->column_count : 0;
}

static Pick *copy_picks(const State *state, size_t room)
{
    Pick *picks = mem_small(room, sizeof *picks);
    if (state->picks) {
        memcpy(picks, state->picks, MIN(room, column_count(state)) * sizeof *picks);
    }
    return picks;
}

State *state_new(void)
{
    Error error;
    State *state = mem_small(1, sizeof *state);
    state->references = 1;
    state->target = target_of(NO_COLUMN, TASK_REGRESSION);
    state->spec = spec_parse("linear", &error);
    state->scheme = scheme_default(SCHEME_KFOLD);
    state->options = (Options){.colour = true, .live = true};
    return state;
}

State *state_copy(const State *state)
{
    State *copy = mem_small(1, sizeof *copy);
    *copy = (State){
        .references = 1,
        .table = state->table ? table_retain(state->table) : NULL,
        .whole = state->whole ? table_retain(state->whole) : NULL,
        .recipe = strings_copy(&state->recipe),
        .filter = state->filter ? column_retain(state->filter) : NULL,
        .sealed = state->sealed ? column_retain(state->sealed) : NULL,
        .target = state->target,
        .picks = copy_picks(state, column_count(state)),
        .spec = spec_copy(state->spec),
        .rare_class = state->rare_class,
        .scheme = state->scheme,
        .structure = state->structure,
        .structure_chosen = state->structure_chosen,
        .detected = state->detected,
        .seal_structure = state->seal_structure,
        .options = state->options,
        .bound_keys = strings_copy(&state->bound_keys),
        .bound_commands = strings_copy(&state->bound_commands),
    };
    copy->target.positive = state->target.positive ? mem_string(state->target.positive) : NULL;
    return copy;
}

State *state_retain(const State *state)
{
    /* The count is not part of the state's value. */
    const union {
        const State *viewed;
        State *counted;
    } same = {state};
    atomic_fetch_add(&same.counted->references, 1);
    return same.counted;
}

void state_release(State *state)
{
    if (!state || atomic_fetch_sub(&state->references, 1) > 1) {
        return;
    }
    table_release(state->table);
    table_release(state->whole);
    strings_free(&state->recipe);
    column_release(state->filter);
    column_release(state->sealed);
    free(state->target.positive);
    free(state->picks);
    spec_free(state->spec);
    strings_free(&state->bound_keys);
    strings_free(&state->bound_commands);
    free(state);
}

void state_take_tables(State *state, Table *whole, Table *table)
{
    Pick *picks = copy_picks(state, table->column_count);
    free(state->picks);
    state->picks = picks;
    table_release(state->table);
    table_release(state->whole);
    state->table = table;
    state->whole = whole;
}

const Metric *state_metric(const State *state)
{
    const Metric *chosen = state->options.metric;
    if (chosen && metric_suits(chosen, state->target.task)) {
        return chosen;
    }
    if (costs_are_set(&state->target.costs)) {
        return metrics[METRIC_COST];
    }
    const Loss loss = spec_loss(state->spec);
    return state->rare_class
               ? metrics[outputs_give_probabilities(state->spec) ? METRIC_LOGLOSS : METRIC_AUC]
               : metric_default(state->target.task, &loss);
}

static bool same_scoring(const Spec *a, const Spec *b)
{
    const Loss losses[] = {spec_loss(a), spec_loss(b)};
    Dataset first, second;
    loss_set_scoring(&losses[0], &first);
    loss_set_scoring(&losses[1], &second);
    return first.deviance_power == second.deviance_power &&
           first.pinball_quantile == second.pinball_quantile;
}

bool state_same_data(const State *a, const State *b)
{
    return a->table == b->table && a->filter == b->filter && a->sealed == b->sealed &&
           target_equal(&a->target, &b->target) && a->scheme.column == b->scheme.column &&
           structure_equal(&a->structure, &b->structure) &&
           spec_drops_rows(a->spec) == spec_drops_rows(b->spec) && same_scoring(a->spec, b->spec) &&
           (!a->table || memcmp(a->picks, b->picks, column_count(a) * sizeof *a->picks) == 0);
}

bool state_same_metric(const State *a, const State *b)
{
    const Metric *metric = state_metric(a);
    return metric == state_metric(b) && a->target.weight == b->target.weight &&
           ((metric->id != METRIC_DEVIANCE && metric->id != METRIC_PINBALL) ||
            same_scoring(a->spec, b->spec));
}

bool state_same_fit(const State *a, const State *b)
{
    return state_same_data(a, b) && spec_equal(a->spec, b->spec, NULL) &&
           a->options.seed == b->options.seed;
}

bool state_same_evaluation(const State *a, const State *b)
{
    return state_same_fit(a, b) && scheme_equal(&a->scheme, &b->scheme);
}

static bool same_options(const Options *a, const Options *b)
{
    return a->metric == b->metric && a->seed == b->seed && a->threads == b->threads &&
           a->width == b->width && a->height == b->height && a->braille == b->braille &&
           a->colour == b->colour && a->live == b->live;
}

static bool same_strings(const Strings *a, const Strings *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = text_equal(a->items[i], b->items[i]);
    }
    return same;
}

bool state_equal(const State *a, const State *b)
{
    return state_same_evaluation(a, b) && a->structure_chosen == b->structure_chosen &&
           same_options(&a->options, &b->options) && same_strings(&a->recipe, &b->recipe) &&
           same_strings(&a->bound_keys, &b->bound_keys) &&
           same_strings(&a->bound_commands, &b->bound_commands);
}
