#include "command/sealing.h"

#include "command/selection.h"
#include "data/column_mask.h"

const char *sealing_step(const State *state)
{
    for (size_t i = 0; i < state->recipe.count; i++) {
        if (text_starts_with(state->recipe.items[i], "seal ")) {
            return state->recipe.items[i];
        }
    }
    return NULL;
}

static void replace_step(State *state, const char *step)
{
    const char *old = sealing_step(state);
    Strings recipe = {0};
    for (size_t i = 0; i < state->recipe.count; i++) {
        if (state->recipe.items[i] != old) {
            strings_add(&recipe, "%s", state->recipe.items[i]);
        }
    }
    if (step) {
        strings_add(&recipe, "%s", step);
    }
    strings_free(&state->recipe);
    state->recipe = recipe;
}

bool sealing_set(State *state, Column *sealed, const char *step, const Job *job, Error *error)
{
    Column *old = state->sealed;
    state->sealed = column_retain(sealed);
    column_release(old);
    replace_step(state, step);

    Table *whole = state->whole;
    table_release(state->table);
    Table *table = state->table =
        sealed ? table_with_column(whole, 0, column_retain(whole->columns[0]))
               : table_retain(whole);
    Arena arena = {0};
    Sample open;
    bool ok = selection_open_rows(state, &arena, &open, error);
    for (size_t c = 0; ok && sealed && c < table->column_count; c++) {
        column_release(table->columns[c]);
        table->columns[c] = column_masked(whole->columns[c], &open, error);
        ok = table->columns[c] && job_check(job, error);
    }
    arena_free(&arena);
    Strings unheard = {0};
    if (ok) {
        selection_detect(state, &unheard);
    }
    strings_free(&unheard);
    return ok;
}

bool sealing_put_column(State *state, size_t index, Column *column, Error *error)
{
    Arena arena = {0};
    Sample open;
    Column *masked = selection_open_rows(state, &arena, &open, error)
                         ? column_masked(column, &open, error)
                         : NULL;
    arena_free(&arena);
    if (!masked) {
        column_release(column);
        return false;
    }
    state_take_tables(state, table_with_column(state->whole, index, column),
                      table_with_column(state->table, index, masked));
    return true;
}
