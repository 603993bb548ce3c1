#include "command/lag_rules.h"

#include "base/words.h"
#include "command/selection.h"
#include "data/expr/lags.h"

#include <math.h>
#include <stdlib.h>

static bool seals_the_latest(const State *state, const Column *time)
{
    double last_open = -INFINITY, first_sealed = INFINITY;
    for (size_t row = 0; row < time->rows; row++) {
        if (selection_is_sealed(state, row)) {
            first_sealed = fmin(first_sealed, time->values[row]);
        } else {
            last_open = fmax(last_open, time->values[row]);
        }
    }
    return last_open <= first_sealed;
}

static bool check_seal(const State *state, const Reads *reads, Error *error)
{
    const Structure *seal = &state->seal_structure;
    size_t cleared = NO_COLUMN;
    for (size_t i = 0; state->sealed && i < reads->count; i++) {
        const Read *read = &reads->items[i];
        if (read->back == 0 || read->time == cleared ||
            (seal->kind == STRUCTURE_GROUP && seal->column == read->within)) {
            continue;
        }
        const Column *time = state->whole->columns[cleared = read->time];
        if (!seals_the_latest(state, time)) {
            Text name = {};
            words_quote(&name, time->name);
            error_set(error,
                      "'%s' would show sealed rows to open ones, as it looks back along %s; seal "
                      "the latest rows instead, with `seal time=%s` (after `seal off`, if need be)",
                      state->whole->columns[read->reader]->name, time->name, name.chars);
            text_free(&name);
            return false;
        }
    }
    return true;
}

static bool refuse_short_lag(const State *state, size_t column, bool is_new, double lag,
                             size_t least, Error *error)
{
    Text way_out = {};
    text_add(&way_out, "leave it out with `features -");
    words_quote(&way_out, state->table->columns[column]->name);
    text_add(&way_out, "`");
    if (is_new) {
        text_clear(&way_out);
        text_add(&way_out, "look back at least %zu", least);
    }
    error_set(error,
              "'%s' takes the target from %.0f row%s back, which is not yet known across gap=%zu; "
              "%s, or use a smaller gap",
              state->table->columns[column]->name, lag, text_plural((size_t)lag),
              state->structure.gap, way_out.chars);
    text_free(&way_out);
    return false;
}

/* The columns from `first_new` on have just been derived. */
static bool check_gap(const State *state, size_t first_new, Error *error)
{
    const Table *table = state->table;
    const Structure *structure = &state->structure;
    if (structure->kind != STRUCTURE_TIME || structure->gap == 0 || !lags_in_table(table)) {
        return true;
    }
    Arena arena = {};
    Sample rows;
    size_t least = 0;
    double *lags = mem_small(table->column_count, sizeof *lags);
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(state, uses);
    Reads reads;
    bool ok =
        reads_find(&reads, table, error) && selection_visible_rows(state, &arena, &rows, error) &&
        lags_spanning_gap(table->columns[structure->column], &rows, structure->gap, &least, error);
    if (ok) {
        reads_target_lags(&reads, state->target.column, structure, lags);
    }
    for (size_t c = 0; ok && c < table->column_count; c++) {
        ok = !(uses[c].selected && lags[c] > 0 && lags[c] < (double)least) ||
             refuse_short_lag(state, c, c >= first_new, lags[c], least, error);
    }
    reads_free(&reads);
    free(uses);
    free(lags);
    arena_free(&arena);
    return ok;
}

bool lag_rules_check_gap(const State *state, Error *error)
{
    return check_gap(state, NO_COLUMN, error);
}

static void note_dropped(const State *before, const State *after, Strings *notes)
{
    const Table *table = after->table;
    if (before->table != table || before->target.column != after->target.column ||
        structure_equal(&before->structure, &after->structure)) {
        return;
    }
    ColumnUse *earlier = mem_small(table->column_count, sizeof *earlier);
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(before, earlier);
    selection_columns(after, uses);
    Strings names = {};
    for (size_t c = 0; c < table->column_count; c++) {
        if (earlier[c].selected && !uses[c].selected && uses[c].leaks) {
            strings_add(&names, "%s", table->columns[c]->name);
        }
    }
    Text list = {};
    for (size_t i = 0; i < names.count; i++) {
        text_add_listed(&list, names.items[i], i, names.count);
    }
    if (names.count > 0) {
        strings_add(notes,
                    "left out %s: under this structure, lags would carry held-out targets into "
                    "training rows",
                    list.chars);
    }
    text_free(&list);
    strings_free(&names);
    free(uses);
    free(earlier);
}

bool lag_rules_check(const State *before, const State *after, Strings *notes, Error *error)
{
    if (!after->table || state_same_data(before, after) || !lags_in_table(after->table)) {
        return true;
    }
    Reads reads;
    const bool ok =
        reads_find(&reads, after->table, error) && check_seal(after, &reads, error) &&
        check_gap(after, before->table ? before->table->column_count : NO_COLUMN, error);
    if (ok) {
        note_dropped(before, after, notes);
    }
    reads_free(&reads);
    return ok;
}
