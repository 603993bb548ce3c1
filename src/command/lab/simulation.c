#include "command/lab/simulation.h"

#include "command/selection.h"
#include "data/expr/lags.h"
#include "data/read/retype.h"
#include "data/truth.h"

#include <stdlib.h>

enum { TEST_ROWS = 4000 };

bool simulation_is_possible(const State *state, const Dataset *data)
{
    const Table *table = state->table;
    bool possible = table->truth && !state->filter && !lags_in_table(table) && !data->fit_weights &&
                    state->target.column == table->truth->inputs;
    for (size_t c = 0; possible && c <= table->truth->inputs; c++) {
        possible = table->columns[c]->type == COLUMN_NUMBER && !table->columns[c]->formula;
    }
    for (size_t f = 0; possible && f < data->feature_count; f++) {
        possible = data->features[f].values != NULL;
    }
    return possible && data->class_count <= 2;
}

static Table *draw_table(const Table *model, size_t rows, uint64_t seed, Job *job, Error *error)
{
    Table *table = truth_generate(job, model->truth, rows, model->noise, seed, error);
    for (size_t c = model->truth->inputs + 1; table && c < model->column_count; c++) {
        Column *column = retype_derive(table, model->columns[c], nullptr, job, error);
        Table *wider = column ? table_with_column(table, c, column) : NULL;
        table_release(table);
        table = wider;
    }
    return table;
}

/* A copy that needs no table, with the names of the state's own. */
static Dataset *dataset_like(const State *original, Table *table, Job *job, Error *error)
{
    State *state = selection_on_table(original, table);
    state->scheme = scheme_default(SCHEME_KFOLD);
    state->structure = (Structure){.kind = STRUCTURE_ROWS};

    Strings notes = {0};
    Dataset *borrowing = selection_dataset(state, &notes, job, error);
    const Sample all = borrowing ? dataset_all(borrowing) : (Sample){0};
    Dataset *data = borrowing ? dataset_subset(borrowing, &all, error) : NULL;
    Feature *features =
        data ? arena_copy(&data->arena, data->features, data->feature_count, sizeof *features)
             : NULL;
    for (size_t f = 0; features && f < data->feature_count; f++) {
        features[f].name = original->table->columns[features[f].column]->name;
    }
    if (features) {
        data->features = features;
        data->table_rows = borrowing->table_rows;
        data->target_name = original->table->columns[original->target.column]->name;
        arena_absorb(&data->arena, &borrowing->arena);
    } else if (data) {
        arena_explain(&data->arena, error);
        dataset_free(data);
    }
    dataset_free(borrowing);
    strings_free(&notes);
    state_release(state);
    return features ? data : NULL;
}

static Dataset *draw_training_set(void *self, size_t round, Job *job, Error *error)
{
    const Simulation *simulation = self;
    Table *table = draw_table(simulation->state->table, simulation->train_rows,
                              seed_derive(simulation->seed, round), job, error);
    Dataset *data = table ? dataset_like(simulation->state, table, job, error) : NULL;
    table_release(table);
    return data;
}

static bool is_yes_or_no(const Dataset *data)
{
    size_t row = 0;
    while (row < data->rows && (data->target[row] == 0 || data->target[row] == 1)) {
        row++;
    }
    return row == data->rows;
}

static bool find_truths(Simulation *simulation, const Table *table, Error *error)
{
    Dataset *test_points = simulation->test_points;
    double *means = ARENA_ARRAY(&test_points->arena, double, test_points->rows);
    double *inputs = ARENA_ARRAY(&test_points->arena, double, table->truth->inputs);
    if (!arena_ok(&test_points->arena, error)) {
        return false;
    }
    double uncertainty = 0;
    for (size_t row = 0; row < test_points->rows; row++) {
        for (size_t c = 0; c < table->truth->inputs; c++) {
            inputs[c] = table->columns[c]->values[dataset_table_row(test_points, row)];
        }
        means[row] = table->truth->value(inputs, table->noise);
        uncertainty += means[row] * (1 - means[row]) / (double)test_points->rows;
    }
    simulation->noise = is_yes_or_no(test_points) ? uncertainty : table->noise * table->noise;
    simulation->source = (Population){simulation, draw_training_set, means};
    return true;
}

bool simulation_open(Simulation *simulation, const State *state, const Dataset *data, Job *job,
                     Error *error)
{
    *simulation = (Simulation){.state = state,
                               .train_rows = data->rows,
                               .seed = seed_derive(state->options.seed, SIZE_MAX - 3)};
    Job idle = JOB_PART(job, 0);
    Table *table =
        draw_table(state->table, TEST_ROWS, seed_derive(simulation->seed, SIZE_MAX), &idle, error);
    simulation->test_points = table ? dataset_like(state, table, &idle, error) : NULL;
    const bool ok = simulation->test_points && find_truths(simulation, table, error);
    table_release(table);
    return ok;
}

void simulation_close(Simulation *simulation)
{
    dataset_free(simulation->test_points);
}
