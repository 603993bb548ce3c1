/* The target, the features and the visible rows. */
#include "command/selection.h"

#include "data/distinct.h"
#include "data/expr.h"
#include "model/type.h"

#include <stdlib.h>

/* The last usable column, or NO_COLUMN. */
static size_t default_target(const Table *table)
{
    for (size_t c = table->column_count; c-- > 0;) {
        if (!table->columns[c]->unusable && !table->columns[c]->formula) {
            return c;
        }
    }
    return NO_COLUMN;
}

Task selection_default_task(const Column *column)
{
    return column->codes || distinct_is_pair(column) ? TASK_CLASSIFICATION : TASK_REGRESSION;
}

const char *selection_task_name(Task task)
{
    return task == TASK_REGRESSION ? "regression" : "classification";
}

static Target plain_target(const Table *table, size_t column)
{
    if (column == NO_COLUMN) {
        return (Target){.column = NO_COLUMN};
    }
    return (Target){.column = column, .task = selection_default_task(table->columns[column])};
}

static Spec *default_spec(Task task)
{
    Error unused;
    return spec_parse(task == TASK_REGRESSION ? "linear" : "logistic", &unused);
}

static void suit_model(State *state, Strings *notes)
{
    const Task task = state->target.task;
    Error why;
    if (spec_check_task(state->spec, task, &why)) {
        return;
    }
    Spec *suited = default_spec(task);
    if (!suited) {
        return;
    }
    Spec *untouched = default_spec(task == TASK_REGRESSION ? TASK_CLASSIFICATION : TASK_REGRESSION);
    if (untouched && !spec_equal(state->spec, untouched, NULL)) {
        strings_add(notes, "the model is now %s, as %s does not do %s", suited->type->name,
                    state->spec->type->name, selection_task_name(task));
    }
    spec_free(untouched);
    spec_free(state->spec);
    state->spec = suited;
}

static void reset_scheme(State *state, const char *reason, Strings *notes)
{
    state->scheme = scheme_default(SCHEME_KFOLD);
    strings_add(notes, "the scheme is now `kfold 5`, without group=, time= or column=, as %s",
                reason);
}

bool selection_splits_by(const Scheme *scheme, size_t column)
{
    return column != NO_COLUMN &&
           (scheme->group == column || scheme->time == column || scheme->column == column);
}

void selection_set_target(State *state, Target target, Strings *notes)
{
    const bool moved = target.column != state->target.column;
    free(state->target.positive);
    state->target = target;
    suit_model(state, notes);
    if (selection_splits_by(&state->scheme, target.column)) {
        reset_scheme(state, "the target cannot decide the splits", notes);
    }
    if (!moved) {
        return;
    }
    /* A column picked for another target was not picked in the knowledge that it leaks this one. */
    ColumnUse *uses = mem_small(state->table->column_count, sizeof *uses);
    selection_columns(state, uses);
    for (size_t c = 0; c < state->table->column_count; c++) {
        if (uses[c].leaks && state->picks[c] == PICK_ON) {
            state->picks[c] = PICK_AUTO;
        }
    }
    free(uses);
}

void selection_start(State *state, Table *table, const char *recipe, Strings *notes)
{
    free(state->picks);
    state->picks = NULL;
    state_take_tables(state, table, table_retain(table));
    strings_free(&state->recipe);
    strings_add(&state->recipe, "%s", recipe);
    column_release(state->filter);
    column_release(state->sealed);
    state->filter = state->sealed = NULL;
    const Scheme *scheme = &state->scheme;
    if (scheme_is_grouped(scheme) || scheme->time != NO_COLUMN || scheme->column != NO_COLUMN) {
        reset_scheme(state, "the table is new", notes);
    }
    selection_set_target(state, plain_target(table, default_target(table)), notes);
}

static void refresh_filter(State *state, Strings *notes)
{
    Job job = {0};
    Error why;
    Column *old = state->filter;
    state->filter = expr_condition(state->whole, old->name, old->formula, &job, &why);
    if (!state->filter) {
        strings_add(notes, "the filter is off, as it no longer works: %s", why.message);
    }
    column_release(old);
}

void selection_mend(State *state, size_t column, Strings *notes)
{
    const Table *table = state->table;
    if (state->target.column == NO_COLUMN) {
        selection_set_target(state, plain_target(table, default_target(table)), notes);
    } else if (state->target.column == column) {
        Target target = plain_target(table, column);
        target.log = state->target.log && target.task == TASK_REGRESSION;
        if (target.task != state->target.task) {
            strings_add(notes, "the task is now %s", selection_task_name(target.task));
        } else if (state->target.positive) {
            target.positive = mem_string(state->target.positive);
        }
        selection_set_target(state, target, notes);
    }
    if (state->filter) {
        refresh_filter(state, notes);
    }
}

/* A derived column reads only those before it, so one pass each way finds every relation. */
static void mark_leaks(const Table *table, size_t target, ColumnUse *uses)
{
    static const char *const source = "source of the target";
    static const char *const child = "derived from the target";
    static const char *const sibling = "shares the target's source";
    Error unused;
    bool *reads = mem_small(table->column_count, sizeof *reads);
    reads[target] = true;
    for (size_t c = target + 1; c-- > 0;) {
        if (reads[c] && table->columns[c]->formula) {
            (void)expr_inputs(table, table->columns[c]->formula, reads, &unused);
        }
        if (reads[c] && c != target) {
            uses[c] = (ColumnUse){.reason = source, .leaks = true};
        }
    }
    for (size_t c = 0; c < table->column_count; c++) {
        if (!table->columns[c]->formula || uses[c].leaks || c == target) {
            continue;
        }
        memset(reads, 0, c * sizeof *reads);
        (void)expr_inputs(table, table->columns[c]->formula, reads, &unused);
        for (size_t input = 0; input < c && uses[c].reason != child; input++) {
            if (reads[input] && (input == target || uses[input].leaks)) {
                const bool direct = input == target || uses[input].reason == child;
                uses[c] = (ColumnUse){.reason = direct ? child : sibling, .leaks = true};
            }
        }
    }
    free(reads);
}

static void bar(ColumnUse *uses, size_t column, const char *reason)
{
    if (column != NO_COLUMN) {
        uses[column] = (ColumnUse){.reason = reason, .leaks = uses[column].leaks, .barred = true};
    }
}

void selection_columns(const State *state, ColumnUse *uses)
{
    const Table *table = state->table;
    for (size_t c = 0; c < table->column_count; c++) {
        uses[c] = (ColumnUse){.reason = table->columns[c]->unusable};
    }
    if (state->target.column != NO_COLUMN) {
        mark_leaks(table, state->target.column, uses);
    }
    for (size_t c = 0; c < table->column_count; c++) {
        const Pick pick = state->picks[c];
        uses[c].selected = pick == PICK_ON || (pick == PICK_AUTO && !uses[c].reason);
        if (uses[c].selected) {
            uses[c].reason = NULL;
        }
    }
    bar(uses, state->scheme.group, "named in group=");
    bar(uses, state->scheme.column, "named in column=");
    bar(uses, state->target.column, "target");
}

size_t selection_feature_count(const State *state)
{
    ColumnUse *uses = mem_small(state->table->column_count, sizeof *uses);
    selection_columns(state, uses);
    size_t count = 0;
    for (size_t c = 0; c < state->table->column_count; c++) {
        count += uses[c].selected;
    }
    free(uses);
    return count;
}

State *selection_on_table(const State *state, Table *table)
{
    State *moved = state_copy(state);
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(state, uses);
    for (size_t c = 0; c < table->column_count; c++) {
        moved->picks[c] = uses[c].selected ? PICK_ON : PICK_OFF;
    }
    free(uses);
    state_take_tables(moved, table_retain(table), table_retain(table));
    column_release(moved->sealed);
    moved->sealed = NULL;
    return moved;
}

bool selection_visible_rows(const State *state, Arena *arena, Sample *rows, Error *error)
{
    const size_t total = state->table->rows;
    *rows = (Sample){.size = total};
    if (!state->filter && !state->sealed) {
        return true;
    }
    Row *visible = ARENA_ARRAY(arena, Row, total);
    if (!arena_ok(arena, error)) {
        return false;
    }
    size_t count = 0;
    for (size_t row = 0; row < total; row++) {
        visible[count] = (Row)row;
        count += selection_passes(state, row) && !selection_is_sealed(state, row);
    }
    *rows = (Sample){.rows = count < total ? visible : NULL, .size = count};
    return true;
}
