/* The target, and the model, scheme and structure that follow it. */
#include "command/selection.h"

#include "data/class_codes.h"
#include "data/distinct.h"
#include "data/expr.h"
#include "data/profile.h"
#include "pipeline/catalog.h"

#include <stdlib.h>

/* The last usable column, or NO_COLUMN. */
static size_t default_target(const Table *table)
{
    for (size_t c = table->column_count; c-- > 0;) {
        const Column *column = table->columns[c];
        const bool tick_box = column->level_count == 1; /* its blanks could not be a class */
        if (!column->unusable && !column->formula && !tick_box) {
            return c;
        }
    }
    return NO_COLUMN;
}

Task selection_plain_task(const Column *column)
{
    return column->codes || distinct_is_pair(column) ? TASK_CLASSIFICATION : TASK_REGRESSION;
}

Task selection_default_task(const State *state, size_t column)
{
    Arena arena = {0};
    Sample open;
    const bool classes =
        selection_plain_task(state->table->columns[column]) == TASK_CLASSIFICATION ||
        (selection_open_rows(state, &arena, &open, &(Error){0}) &&
         class_codes_detect(state->table, column, &open));
    arena_free(&arena);
    return classes ? TASK_CLASSIFICATION : TASK_REGRESSION;
}

const char *selection_task_name(Task task)
{
    return task == TASK_REGRESSION ? "regression" : "classification";
}

static Target plain_target(const State *state, size_t column)
{
    if (column == NO_COLUMN) {
        return target_of(NO_COLUMN, TASK_REGRESSION);
    }
    return target_of(column, selection_default_task(state, column));
}

/* With about as many columns as rows, least squares without a penalty fits only noise. */
static bool is_wide(const State *state)
{
    enum { FEWEST_COLUMNS = 10 };
    const Table *table = state->table;
    size_t columns = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = table->columns[c];
        if (!column->unusable && c != state->target.column) {
            columns += column->codes && column->level_count <= DESIGN_LEVEL_LIMIT
                           ? column->level_count - 1
                           : 1;
        }
    }
    const size_t target = state->target.column;
    return target != NO_COLUMN && columns >= FEWEST_COLUMNS &&
           2 * columns > table->rows - table->columns[target]->missing;
}

/* A total over an exposure, unless some row shows that it can be negative. */
static bool is_count(const State *state)
{
    Arena arena = {};
    Sample open;
    const bool count = state->table && state->target.exposure != NO_COLUMN &&
                       state->table->columns[state->target.column]->values &&
                       selection_open_rows(state, &arena, &open, &(Error){}) &&
                       profile_summary(state->table->columns[state->target.column], &open).min >= 0;
    arena_free(&arena);
    return count;
}

static const char *default_model(const State *state)
{
    if (is_count(state)) {
        return is_wide(state) ? "ridge loss=poisson" : "linear loss=poisson";
    }
    return state->target.task == TASK_CLASSIFICATION ? "logistic"
           : state->table && is_wide(state)          ? "bayes"
                                                     : "linear";
}

static bool has_default_model(const State *state)
{
    char *model = spec_text(state->spec);
    const bool untouched = text_equal(model, default_model(state));
    free(model);
    return untouched;
}

/* A default that nobody has touched follows the table and target. */
static void suit_model(State *state, bool untouched, Strings *notes)
{
    Error why;
    if (!untouched && spec_check_task(state->spec, state->target.task, &why)) {
        return;
    }
    const char *name = default_model(state);
    if (!untouched) {
        strings_add(notes, "the model is now %s, as %s does not do %s", name,
                    state->spec->type->name, selection_task_name(state->target.task));
    } else if (text_equal(name, "bayes") && !text_equal(name, state->spec->type->name)) {
        strings_add(notes, "with so many columns for its rows, the model starts as bayes: a ridge "
                           "that sets its own penalty");
    } else if (is_count(state) && spec_loss(state->spec).kind == LOSS_SQUARED) {
        strings_add(notes, "with an exposure, the model starts as %s", name);
    }
    spec_free(state->spec);
    state->spec = spec_parse(name, &why);
}

static void reset_scheme(State *state, const char *reason, Strings *notes)
{
    state->scheme = scheme_default(SCHEME_KFOLD);
    strings_add(notes, "the scheme is now `kfold 5`, without column=, as %s", reason);
}

static void reset_structure(State *state, const char *reason, Strings *notes)
{
    if (state->structure_chosen && state->structure.kind != STRUCTURE_ROWS) {
        strings_add(notes, "the structure is `auto` again, as %s", reason);
    }
    state->structure_chosen = false;
    state->structure = (Structure){0};
}

void selection_detect(State *state, Strings *notes)
{
    Arena arena = {0};
    Sample open;
    Error why;
    if (!selection_open_rows(state, &arena, &open, &why) ||
        !structure_detect(state->table, &open, state->target.column, state->target.task,
                          &state->detected, &why)) {
        state->detected = (Detection){.reason = "it could not be looked into"};
        strings_add(notes, "set `structure` by hand, as it could not be decided: %s", why.message);
    }
    arena_free(&arena);
    if (!state->structure_chosen) {
        state->structure = selection_auto_structure(state);
    }
}

Structure selection_auto_structure(const State *state)
{
    const Structure *found = state->sealed ? &state->seal_structure : &state->detected.structure;
    return structure_column(found) == state->target.column ? (Structure){0} : *found;
}

/* Boyer and Moore's vote finds the class with most of the rows, if there is one. */
void selection_weigh_classes(State *state)
{
    static const double lopsided = 0.8;
    state->rare_class = false;
    if (state->target.column == NO_COLUMN || state->target.task != TASK_CLASSIFICATION) {
        return;
    }
    const Column *column = state->table->columns[state->target.column];
    double leader = NAN;
    const double *weights = state->target.weight == NO_COLUMN
                                ? nullptr
                                : state->table->columns[state->target.weight]->values;
    double lead = 0, rows = 0, led = 0;
    for (int counting = 0; counting < 2; counting++) {
        for (size_t row = 0; row < column->rows; row++) {
            const double class = column->values           ? column->values[row]
                                 : column->codes[row] < 0 ? NAN
                                                          : (double)column->codes[row];
            const double weight = weights ? weights[row] : 1;
            if (isnan(class) || !(weight > 0) || !selection_passes(state, row) ||
                selection_is_sealed(state, row)) {
                continue;
            }
            lead += class == leader ? weight : -weight;
            leader = !counting && lead < 0 ? class : leader;
            lead = fabs(lead);
            rows += counting * weight;
            led += (counting && class == leader) * weight;
        }
    }
    state->rare_class = rows > 0 && led >= lopsided * rows;
}

static void set_target(State *state, Target target, bool untouched_model, Strings *notes)
{
    static const char *const reason = "the target cannot decide the splits";
    const bool moved = target.column != state->target.column;
    free(state->target.positive);
    state->target = target;
    suit_model(state, untouched_model, notes);
    if (target.column != NO_COLUMN && state->scheme.column == target.column) {
        reset_scheme(state, reason, notes);
    }
    if (target.column != NO_COLUMN && structure_column(&state->structure) == target.column) {
        reset_structure(state, reason, notes);
    }
    selection_detect(state, notes);
    selection_weigh_classes(state);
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

void selection_set_target(State *state, Target target, Strings *notes)
{
    if (target.column == state->target.column && target.task == TASK_CLASSIFICATION) {
        target.costs = state->target.costs;
    }
    set_target(state, target, has_default_model(state), notes);
}

void selection_start(State *state, Table *table, const char *recipe, Strings *notes)
{
    const bool untouched_model = has_default_model(state);
    free(state->picks);
    state->picks = NULL;
    state_take_tables(state, table, table_retain(table));
    strings_free(&state->recipe);
    strings_add(&state->recipe, "%s", recipe);
    column_release(state->filter);
    column_release(state->sealed);
    state->filter = state->sealed = NULL;
    if (state->scheme.column != NO_COLUMN) {
        reset_scheme(state, "the table is new", notes);
    }
    reset_structure(state, "the table is new", notes);
    set_target(state, plain_target(state, default_target(table)), untouched_model, notes);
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

static void drop_role(size_t *column, const char *role, const char *reason, Strings *notes)
{
    if (*column != NO_COLUMN) {
        strings_add(notes, "%s= is off, as %s", role, reason);
    }
    *column = NO_COLUMN;
}

void selection_mend(State *state, size_t column, Strings *notes)
{
    const Table *table = state->table;
    const bool numbers = table->columns[column]->type == COLUMN_NUMBER;
    if (state->target.weight == column && !numbers) {
        drop_role(&state->target.weight, "weight", "its column is not of numbers", notes);
        selection_weigh_classes(state);
    }
    if (state->target.exposure == column && !numbers) {
        drop_role(&state->target.exposure, "exposure", "its column is not of numbers", notes);
    }
    if (state->target.column == NO_COLUMN) {
        selection_set_target(state, plain_target(state, default_target(table)), notes);
    } else if (state->target.column == column) {
        Target target = plain_target(state, column);
        if (state->target.task == TASK_REGRESSION) { /* a guess must not undo a choice */
            target.task = selection_plain_task(table->columns[column]);
        }
        target.transform =
            target.task == TASK_REGRESSION ? state->target.transform : TRANSFORM_NONE;
        target.weight = state->target.weight;
        target.exposure = state->target.exposure;
        if (target.task != TASK_REGRESSION) {
            drop_role(&target.exposure, "exposure", "it is for regression", notes);
        }
        if (target.task != state->target.task) {
            strings_add(notes, "the task is now %s", selection_task_name(target.task));
        } else if (state->target.positive) {
            target.positive = mem_string(state->target.positive);
        }
        selection_set_target(state, target, notes);
    } else {
        selection_detect(state, notes);
    }
    if (state->filter) {
        refresh_filter(state, notes);
    }
}
