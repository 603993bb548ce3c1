/* Commands that change a setting relative to what it is. Each reports the plain command that it
 * amounts to. */
#include "base/suggest.h"
#include "command/derived.h"
#include "command/selection.h"

#include <math.h>
#include <stdlib.h>

static void report_equivalent(Call *call, const char *command)
{
    report_field(call->report, "equivalent", value_text(command));
    report_line(call->report, "%s", command);
}

/* A special value such as max_depth=none lies above every number. */
static bool means_no_limit(const char *word)
{
    return text_equal(word, "none") || text_equal(word, "all");
}

static const char *no_limit_word(const ParamSpec *param)
{
    for (const char *const *word = param->words; word && *word; word++) {
        if (param_is_numeric(param) && means_no_limit(*word)) {
            return *word;
        }
    }
    return NULL;
}

/* The values worth trying on this data; NaN where the model has no view. */
static bool useful_range(Call *call, const ParamSpec *param, double *low, double *high)
{
    const Dataset *data = call_dataset(call);
    if (!data) {
        return false;
    }
    Error error = {0};
    if (!pipeline_range(call->state->spec, data, param->name, low, high, call->job, &error)) {
        *low = *high = NAN;
    }
    return job_check(call->job, call->error);
}

/* The number that a step from a special value lands on. */
static double entry_point(const ParamSpec *param, const char *word, int direction, double low,
                          double high)
{
    if (isnan(low) || isnan(high)) {
        return fmin(fmax(param->kind == PARAM_REAL ? 1 : 10, param->low), param->high);
    }
    if (means_no_limit(word)) {
        return fmax(low, high - 1);
    }
    if (param->kind == PARAM_REAL && low > 0) {
        const double middle = log10(low * high) / 2;
        return pow(10, direction > 0 ? floor(middle) + 1 : ceil(middle) - 1);
    }
    return direction > 0 ? ceil((low + high) / 2) : floor((low + high) / 2);
}

/* Leaves `next` empty at the end of the range. */
static bool next_value(Call *call, const ParamSpec *param, int direction, NumberText *next)
{
    const ParamValue *value = spec_value(call->state->spec, param->name);
    const bool special = param_is_numeric(param) && isnan(value->number);
    const char *no_limit = direction > 0 ? no_limit_word(param) : NULL;
    double low = NAN;
    double high = NAN;
    *next = (NumberText){""};
    if (special && direction > 0 && means_no_limit(value->word)) {
        return true;
    }
    if ((special || no_limit) && !useful_range(call, param, &low, &high)) {
        return false;
    }
    const double entry = entry_point(param, value->word, direction, low, high);
    if ((no_limit && value->number >= high) || !param_step(param, value, direction, entry, next)) {
        (void)snprintf(next->chars, sizeof next->chars, "%s", no_limit ? no_limit : "");
    }
    return true;
}

static bool step_param(Call *call, const ParamSpec *param, int direction, const char *end)
{
    if (param->kind == PARAM_LIST) {
        return FAIL(call->error, "%s has no steps; type a value with `set %s=...`", param->name,
                    param->name);
    }
    NumberText next;
    if (!next_value(call, param, direction, &next)) {
        return false;
    }
    if (next.chars[0] == '\0') {
        const char *text = spec_value(call->state->spec, param->name)->text;
        return FAIL(call->error, "%s=%s is as %s as it goes", param->name, text ? text : "none",
                    end);
    }
    if (!spec_set(call_edit(call)->spec, param->name, next.chars, call->error)) {
        return false;
    }
    char *command = text_format("set %s=%s", param->name, next.chars);
    report_equivalent(call, command);
    free(command);
    return true;
}

static bool turn_dial(Call *call, bool richer)
{
    const Spec *spec = call->state->spec;
    const Spec *owner = spec_complexity_owner(spec);
    if (!owner) {
        return FAIL(call->error, "%s has no complexity parameter; choose another model",
                    spec->type->name);
    }
    const ParamSpec *param = spec_param(spec, owner->type->complexity, call->error);
    return param && step_param(call, param, richer ? param->richer : -param->richer,
                               richer ? "rich" : "simple");
}

static bool run_simpler(Call *call)
{
    return turn_dial(call, false);
}

static bool run_richer(Call *call)
{
    return turn_dial(call, true);
}

static bool run_step(Call *call)
{
    const ParamSpec *param = spec_param(call->state->spec, call->words.items[0].text, call->error);
    size_t down = 0;
    if (!param || (call->words.count > 1 &&
                   !suggest_choose(call->words.items[1].text, PARAM_WORDS("up", "down"),
                                   "direction", &down, call->error))) {
        return false;
    }
    return step_param(call, param, down ? -1 : 1, down ? "low" : "high");
}

static void toggle_all(Call *call, const ColumnUse *uses)
{
    const size_t columns = call->state->table->column_count;
    bool some_off = false;
    bool some_on = false;
    for (size_t c = 0; c < columns; c++) {
        some_on |= uses[c].selected;
        some_off |= !uses[c].selected && !uses[c].reason && c != call->state->target.column;
    }
    const bool all = some_off || !some_on;
    State *state = call_edit(call);
    for (size_t c = 0; c < columns; c++) {
        state->picks[c] = all ? PICK_AUTO : PICK_OFF;
    }
    report_equivalent(call, all ? "features all" : "features none");
}

static bool toggle_one(Call *call, const char *name, ColumnUse *uses)
{
    size_t column;
    if (!table_find(call->state->table, name, &column, call->error)) {
        return false;
    }
    if (column == call->state->target.column) {
        return FAIL(call->error, "'%s' is the target; choose another target first", name);
    }
    const bool wanted = !uses[column].selected;
    call_edit(call)->picks[column] = wanted ? PICK_ON : PICK_OFF;
    selection_columns(call->state, uses);
    if (uses[column].selected != wanted) {
        return FAIL(call->error, "'%s' cannot be a feature: %s", name,
                    uses[column].reason ? uses[column].reason : "it is not usable");
    }
    Text command = {0};
    text_add(&command, "features %c", wanted ? '+' : '-');
    words_quote(&command, call->state->table->columns[column]->name);
    report_equivalent(call, command.chars);
    text_free(&command);
    return true;
}

static bool run_toggle(Call *call)
{
    ColumnUse *uses = mem_small(call->state->table->column_count, sizeof *uses);
    selection_columns(call->state, uses);
    bool ok = true;
    if (call->words.count == 0) {
        toggle_all(call, uses);
    } else {
        ok = toggle_one(call, call->words.items[0].text, uses);
    }
    free(uses);
    return ok;
}

const Command simpler_command = {
    .name = "simpler",
    .usage = "",
    .summary = "turn the complexity dial one step down",
    .details = "Steps the model's complexity parameter towards a simpler model: a lower degree "
               "or depth, a higher alpha, more neighbours.",
    .needs_table = true,
    .sets = true,
    .run = run_simpler,
};

const Command richer_command = {
    .name = "richer",
    .usage = "",
    .summary = "turn the complexity dial one step up",
    .details = "Steps the model's complexity parameter towards a richer model: a higher degree "
               "or depth, a lower alpha, fewer neighbours.",
    .needs_table = true,
    .sets = true,
    .run = run_richer,
};

const Command step_command = {
    .name = "step",
    .usage = "PARAM [up|down]",
    .summary = "give a parameter its next value",
    .details = "Parameters such as alpha and C go 1, 2, 5, 10; choices go through their list. "
               "From auto or none, the step is to a number that suits the data.\n\n"
               "  step alpha down",
    .least_words = 1,
    .most_words = 2,
    .takes = TAKES_PARAMS,
    .needs_table = true,
    .sets = true,
    .run = run_step,
};

const Command toggle_command = {
    .name = "toggle",
    .usage = "[COL]",
    .summary = "use a feature if it is left out, else leave it out",
    .details = "Without a column: all features, or none if all are in use.",
    .most_words = 1,
    .takes = TAKES_COLUMNS,
    .needs_table = true,
    .sets = true,
    .run = run_toggle,
};
