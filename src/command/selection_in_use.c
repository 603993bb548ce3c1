/* The features and rows that a state puts in use. */
#include "command/selection.h"

#include "data/expr.h"
#include "data/expr/lags.h"
#include "data/expr/lineage.h"
#include "data/usable.h"

#include <stdlib.h>

/* A column that takes only earlier values of the target is no leak. */
static bool clear_lags(const State *state, uint8_t *flags)
{
    Reads reads;
    const bool ok = reads_find(&reads, state->table, &(Error){});
    if (ok && reads.count > 0) {
        double *lags = mem_small(state->table->column_count, sizeof *lags);
        reads_target_lags(&reads, state->target.column, &state->structure, lags);
        for (size_t c = 0; c < state->table->column_count; c++) {
            flags[c] = lags[c] > 0 ? 0 : flags[c];
        }
        free(lags);
    }
    reads_free(&reads);
    return ok;
}

static void mark_leaks(const State *state, ColumnUse *uses)
{
    const Table *table = state->table;
    const size_t target = state->target.column;
    enum { FROM_SOURCE = 1, FROM_TARGET = 2 };
    Error unused;
    bool *sources = mem_small(table->column_count, sizeof *sources);
    uint8_t *flags = mem_small(table->column_count, sizeof *flags);
    sources[target] = true;
    const bool traced = lineage_mark_sources(table, sources, &unused);
    for (size_t c = 0; c < table->column_count; c++) {
        flags[c] = c == target ? FROM_TARGET : sources[c] ? FROM_SOURCE : 0;
    }
    const bool known =
        lineage_pass_flags(table, flags, &unused) && traced && clear_lags(state, flags);
    for (size_t c = 0; c < table->column_count; c++) {
        if (c != target && (flags[c] || !known)) {
            const char *reason = !known                   ? "not enough memory to trace its sources"
                                 : sources[c]             ? "source of the target"
                                 : flags[c] & FROM_TARGET ? "derived from the target"
                                                          : "shares the target's source";
            uses[c] = (ColumnUse){.reason = reason, .leaks = true};
        }
    }
    free(flags);
    free(sources);
}

static void bar(ColumnUse *uses, size_t column, const char *reason)
{
    if (column != NO_COLUMN) {
        uses[column] = (ColumnUse){.reason = reason, .leaks = uses[column].leaks, .barred = true};
    }
}

/* Text and dates start unselected, unless there is nothing else. */
static void admit_last_resorts(const Table *table, ColumnUse *uses)
{
    for (size_t c = 0; c < table->column_count; c++) {
        if (!uses[c].reason) {
            return;
        }
    }
    for (size_t c = 0; c < table->column_count; c++) {
        if (!uses[c].barred && !uses[c].leaks && usable_is_last_resort(table->columns[c])) {
            uses[c].reason = NULL;
        }
    }
}

void selection_columns(const State *state, ColumnUse *uses)
{
    const Table *table = state->table;
    for (size_t c = 0; c < table->column_count; c++) {
        uses[c] = (ColumnUse){.reason = table->columns[c]->unusable};
    }
    if (state->target.column != NO_COLUMN) {
        mark_leaks(state, uses);
    }
    if (state->structure.kind == STRUCTURE_GROUP) {
        bar(uses, state->structure.column, "group");
    }
    bar(uses, state->scheme.column, "named in column=");
    bar(uses, state->target.weight, "weight");
    bar(uses, state->target.exposure, "exposure");
    bar(uses, state->target.column, "target");
    admit_last_resorts(table, uses);
    for (size_t c = 0; c < table->column_count; c++) {
        const Pick pick = state->picks[c];
        uses[c].selected =
            !uses[c].barred && (pick == PICK_ON || (pick == PICK_AUTO && !uses[c].reason));
        if (uses[c].selected) {
            uses[c].reason = NULL;
        }
    }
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

bool selection_open_rows(const State *state, Arena *arena, Sample *rows, Error *error)
{
    const State unfiltered = {.table = state->table, .sealed = state->sealed};
    return selection_visible_rows(&unfiltered, arena, rows, error);
}

/* Fills is_feature[column], or explains why there is none. */
static bool mark_features(const State *state, bool *is_feature, Strings *notes, Error *error)
{
    const Table *table = state->table;
    ColumnUse *uses = mem_small(table->column_count, sizeof *uses);
    selection_columns(state, uses);
    size_t excluded = NO_COLUMN;
    bool any = false, any_usable = false;
    for (size_t c = 0; c < table->column_count; c++) {
        any |= is_feature[c] = uses[c].selected;
        any_usable |= !uses[c].reason;
        if (uses[c].reason && c != state->target.column && excluded == NO_COLUMN) {
            excluded = c;
        }
        if (uses[c].selected && uses[c].leaks) {
            strings_add(
                notes,
                "the feature '%s' is tied to the target by `derive`, so scores may be optimistic",
                table->columns[c]->name);
        }
    }
    if (!any && excluded != NO_COLUMN && !any_usable) {
        error_set(error,
                  "no features are selected ('%s' is left out: %s); choose some with `features`",
                  table->columns[excluded]->name, uses[excluded].reason);
    } else if (!any) {
        error_set(error, "no features are selected; %s",
                  table->column_count > 1 ? "choose some with `features all` or `features A B`"
                                          : "the table has one column, so check `load`'s sep=");
    }
    free(uses);
    return any;
}

Dataset *selection_dataset(const State *state, Strings *notes, Job *job, Error *error)
{
    if (state->target.column == NO_COLUMN) {
        error_set(error, "no column is usable as a target; name one with `target`, or see why "
                         "with `describe`");
        return NULL;
    }
    bool *is_feature = mem_small(state->table->column_count, sizeof *is_feature);
    const DatasetRequest request = {.table = state->table,
                                    .is_feature = is_feature,
                                    .target = &state->target,
                                    .filter = state->filter,
                                    .sealed = state->sealed,
                                    .drop_incomplete = spec_drops_rows(state->spec),
                                    .structure = state->structure,
                                    .part_column = state->scheme.column};
    Dataset *data = mark_features(state, is_feature, notes, error)
                        ? dataset_build(&request, notes, job, error)
                        : NULL;
    free(is_feature);
    if (data && data->task == TASK_REGRESSION) {
        const Loss loss = spec_loss(state->spec);
        loss_set_scoring(&loss, data);
    }
    return data;
}
