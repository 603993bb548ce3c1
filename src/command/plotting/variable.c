#include "command/plotting/variable.h"

#include "data/profile.h"
#include "eval/subsample.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { PLACE_LIMIT = 24, RANKING_ROWS = 2000 };

static bool read_numbers(const Dataset *data, const Column *column, Variable *variable,
                         Error *error)
{
    variable->dates = column->type == COLUMN_DATE;
    variable->values = column->values;
    if (data->table_rows) {
        const Sample rows = {.rows = data->table_rows, .size = data->rows};
        variable->values = sample_values(&rows, column->values, &variable->arena);
        if (!arena_ok(&variable->arena, error)) {
            return false;
        }
    }
    for (size_t i = 0; column->missing > 0 && i < data->rows; i++) {
        variable->missing += isnan(variable->values[i]) != 0;
    }
    return true;
}

static double add_place(Variable *variable, const char *label, int32_t code)
{
    variable->codes[variable->labels.count] = code;
    strings_add(&variable->labels, "%s", label);
    return (double)(variable->labels.count - 1);
}

static int by_code(const void *a, const void *b)
{
    return ((const LevelCount *)a)->code - ((const LevelCount *)b)->code;
}

static bool read_levels(const Dataset *data, const Column *column, Variable *variable, Error *error)
{
    double *values = ARENA_ARRAY(&variable->arena, double, data->rows);
    double *places = ARENA_ARRAY(&variable->arena, double, column->level_count);
    variable->codes = ARENA_ARRAY(&variable->arena, int32_t, PLACE_LIMIT + 1);
    const Sample rows = {.rows = data->table_rows, .size = data->rows};
    size_t count = 0;
    LevelCount *levels =
        arena_ok(&variable->arena, error) ? profile_levels(column, &rows, &count, error) : NULL;
    if (!levels) {
        return false;
    }
    const size_t shown = count > PLACE_LIMIT ? PLACE_LIMIT - 1 : count;
    qsort(levels, shown, sizeof *levels, by_code);
    for (size_t i = 0; i < count; i++) {
        const int32_t code = levels[i].code;
        places[code] =
            i > shown ? (double)shown
                      : add_place(variable, i < shown ? column->levels[code] : "(other)", code);
    }
    free(levels);

    double missing_place = NAN;
    for (size_t i = 0; i < data->rows; i++) {
        const int32_t code = column->codes[sample_row(&rows, i)];
        if (code < 0 && isnan(missing_place)) {
            missing_place = add_place(variable, "(missing)", CODE_MISSING);
        }
        values[i] = code < 0 ? missing_place : places[code];
    }
    variable->values = values;
    return true;
}

bool variable_read(Call *call, const Dataset *data, size_t column, Variable *variable)
{
    const Column *source = call->state->table->columns[column];
    *variable = (Variable){.name = source->name, .column = column, .feature = NO_FEATURE};
    for (size_t i = 0; i < data->feature_count; i++) {
        if (data->features[i].column == column) {
            variable->feature = i;
        }
    }
    if (column == call->state->target.column && data->task == TASK_CLASSIFICATION) {
        variable->values = data->target;
        for (size_t class = 0; class < data->class_count; class++) {
            strings_add(&variable->labels, "%s", data->classes[class]);
        }
    } else if (!(source->values ? read_numbers : read_levels)(data, source, variable,
                                                              call->error)) {
        return false;
    }
    variable->range = range_of(variable->values, data->rows);
    if (variable->range.low > variable->range.high) {
        return FAIL(call->error, "'%s' has no values in the rows in use; name another column",
                    source->name);
    }
    if (variable->missing > 0) {
        report_note(call->report, "the plot leaves out %s row%s without '%s'",
                    number_grouped(variable->missing).chars, text_plural(variable->missing),
                    source->name);
    }
    return true;
}

void variable_free(Variable *variable)
{
    strings_free(&variable->labels);
    arena_free(&variable->arena);
}

void variable_on_x(const Variable *variable, Plot *plot)
{
    plot_name_axes(plot, variable->name, plot->y_name);
    plot->x_dates = variable->dates;
    plot->labels = strings_copy(&variable->labels);
}

void variable_on_y(const Variable *variable, Plot *plot)
{
    plot_name_axes(plot, plot->x_name, variable->name);
    plot->y_dates = variable->dates;
    plot->y_labels = strings_copy(&variable->labels);
}

/* Lower for a feature that makes a better axis. Numbers show more of a model than levels do. */
static bool axis_costs(Call *call, const Dataset *data, Arena *arena, double *costs)
{
    const Table *table = call->state->table;
    const Sample spread = subsample_evenly(data, RANKING_ROWS, arena);
    Row *rows = ARENA_ARRAY(arena, Row, spread.size);
    if (!arena_ok(arena, call->error)) {
        return false;
    }
    for (size_t i = 0; i < spread.size; i++) {
        rows[i] = (Row)dataset_table_row(data, sample_row(&spread, i));
    }
    ProfiledTarget outcome;
    if (!profile_target(table->columns[call->state->target.column], data->task,
                        &(Sample){.rows = rows, .size = spread.size}, arena, &outcome,
                        call->error)) {
        return false;
    }
    for (size_t i = 0; i < data->feature_count; i++) {
        const Column *column = table->columns[data->features[i].column];
        Association association;
        if (!job_check(call->job, call->error) ||
            !profile_association(column, &outcome, &association, call->error)) {
            return false;
        }
        costs[i] = -fabs(association.value) * (column->values ? 1 : 0.5);
    }
    return true;
}

static void *rank_features(Call *call, Strings *notes)
{
    (void)notes;
    const Dataset *data = call_dataset(call);
    if (!data) {
        return NULL;
    }
    Arena arena = {0};
    double *costs = ARENA_ARRAY(&arena, double, data->feature_count);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, data->feature_count);
    size_t *ranked = NULL;
    if (axis_costs(call, data, &arena, costs) &&
        sort_order(costs, data->feature_count, order, call->error)) {
        ranked = mem_small(data->feature_count, sizeof *ranked);
        for (size_t i = 0; i < data->feature_count; i++) {
            ranked[i] = order[i];
        }
    }
    arena_free(&arena);
    return ranked;
}

const size_t *ranked_features(Call *call)
{
    static const MemoKind kind = {state_same_data, rank_features, free};
    return call_memo(call, &kind);
}

bool choose_columns(Call *call, size_t *columns, size_t count)
{
    if (columns[count - 1] != NO_COLUMN) {
        return true;
    }
    const Dataset *data = call_dataset(call);
    const size_t *ranked = data ? ranked_features(call) : NULL;
    if (!ranked) {
        return false;
    }
    size_t filled = columns[0] == NO_COLUMN ? 0 : 1;
    for (size_t i = 0; filled < count && i < data->feature_count; i++) {
        const size_t column = data->features[ranked[i]].column;
        if (column != columns[0] && !data->features[ranked[i]].is_text) {
            columns[filled++] = column;
        }
    }
    return filled > 0 ||
           FAIL(call->error,
                "this plot needs a feature that is not free text; `fit` shows the telling words");
}
