#include "command/resampling/structure.h"

#include "command/resampling/options.h"
#include "command/selection.h"

void structure_describe(const State *state, Text *text)
{
    const Structure *structure = &state->structure;
    const size_t column = structure_column(structure);
    const char *name = column == NO_COLUMN ? NULL : state->table->columns[column]->name;
    if (structure->kind == STRUCTURE_GROUP) {
        text_add(text, "new %s", name);
    } else if (structure->kind == STRUCTURE_TIME) {
        text_add(text, "later %s", name);
    } else {
        text_add(text, "%s",
                 structure->kind == STRUCTURE_ROWS ? "new rows" : "new rows, not copies");
    }
    if (structure->gap > 0) {
        text_add(text, " after a gap of %zu", structure->gap);
    }
}

static const char *structure_reason(const State *state)
{
    return state->structure_chosen ? "as you set it"
           : structure_equal(&state->structure, &state->detected.structure)
               ? state->detected.reason
               : "as it was when sealed";
}

void report_structure(Call *call)
{
    const State *state = call->state;
    Text text = {0};
    structure_describe(state, &text);
    report_line(call->report, "scores are for: %s (%s)%s", text.chars, structure_reason(state),
                state->structure_chosen || state->structure.kind == STRUCTURE_ROWS
                    ? ""
                    : "; `structure` changes that");
    text_free(&text);
}

static const char *keyword_at(size_t index, const char **summary)
{
    static const char *const keywords[][2] = {
        {"auto", "decide from the table and its target"},
        {"none", "independent rows"},
        {"duplicates", "keep a row and its copies on one side"}};
    if (index >= COUNT_OF(keywords)) {
        return NULL;
    }
    *summary = keywords[index][1];
    return keywords[index][0];
}

static bool change_structure(Call *call)
{
    enum { AUTO, NONE, DUPLICATES };
    if (call->words.count == 0) {
        Structure structure = call->state->structure;
        structure.gap = 0;
        return structure_read(call, &structure) && structure_choose(call, &structure);
    }
    size_t keyword = 0;
    if (call->options.count > 0) {
        return FAIL(call->error, "give either a word, or group= or time=");
    }
    if (!call_keyword(call, "structure", &keyword)) {
        return false;
    }
    State *state = call_edit(call);
    state->structure_chosen = keyword != AUTO;
    state->structure = keyword == AUTO   ? selection_auto_structure(state)
                       : keyword == NONE ? (Structure){.kind = STRUCTURE_ROWS}
                                         : (Structure){.kind = STRUCTURE_DUPLICATES};
    return true;
}

static bool run_structure(Call *call)
{
    static const char *const meanings[] = {
        [STRUCTURE_ROWS] = "Rows are dealt one by one.",
        [STRUCTURE_DUPLICATES] = "A row and its copies stay on one side of every split.",
        [STRUCTURE_GROUP] = "The rows of each level stay on one side of every split.",
        [STRUCTURE_TIME] = "Models train on earlier rows, and are scored on later ones."};
    const bool changes = call->words.count + call->options.count > 0;
    if (changes && !change_structure(call)) {
        return false;
    }
    const State *state = call->state;
    const Structure *structure = &state->structure;
    const size_t column = structure_column(structure);
    report_field(call->report, "kind", value_text(structure_kind_name(structure->kind)));
    report_field(call->report, "column",
                 value_text(column == NO_COLUMN ? NULL : state->table->columns[column]->name));
    report_field(call->report, "gap", value_integer(structure->gap));
    report_field(call->report, "auto", value_bool(!state->structure_chosen));
    report_field(call->report, "reason", value_text(structure_reason(state)));
    Text text = {0};
    structure_describe(state, &text);
    report_line(call->report, "Scores are for %s (%s). %s", text.chars, structure_reason(state),
                meanings[structure->kind]);
    text_free(&text);
    if (!changes && !state->sealed && !structure_equal(structure, &state->detected.structure)) {
        structure_format(&state->detected.structure, state->table, &text);
        report_line(call->report, "`structure auto` would give%s: %s.",
                    text.length ? text.chars : " none", state->detected.reason);
        text_free(&text);
    }
    return true;
}

const Command structure_command = {
    .name = "structure",
    .usage = "[auto|none|duplicates]",
    .summary = "what is new about new data: rows, subjects or time",
    .details =
        "A score holds only for data that is new in the way that the held-out rows were. So every "
        "scheme, the seal and the splits inside a model keep each subject's rows on one side, or "
        "train on the past only, or keep copies together. With no words it says which, and why.\n\n"
        "It starts as auto, which looks for a column that is named as subjects are, or within "
        "whose "
        "levels the features hardly vary; for a date along which the target drifts; and for more "
        "identical rows than chance gives. `none` deals single rows, as scikit-learn does. What "
        "you set, here or on a scheme or `seal`, stays until you change it or load another "
        "table.\n\n"
        "  structure group=patient\n"
        "  structure time=date gap=7",
    .options = PARAM_SPECS(STRUCTURE_OPTIONS),
    .most_words = 1,
    .keyword = keyword_at,
    .needs_table = true,
    .sets = true,
    .run = run_structure,
};
