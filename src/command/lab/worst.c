/* The held-out rows that the model gets most wrong. */
#include "base/unicode.h"
#include "command/plotting/draw.h"

#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { OWN_COLUMNS = 4, CHIEF_FEATURES = 5 };

enum { LONGEST_TEXT = 160 };

static const ParamSpec count_spec = {"N", PARAM_INTEGER, "10", 1, 100000, .help = "how many rows"};

/* The size of the error; or more, the more the predicted class outscores the right one. Negative
 * for a row that is in the right class. */
static double badness(const HeldOut *held, size_t i)
{
    const double *scores = held_out_scores(held, i);
    const double target = held_out_target(held, i);
    if (held->data->task == TASK_REGRESSION) {
        return isnan(*scores) ? INFINITY : fabs(target - *scores);
    }
    const size_t chosen = held_out_class(held, i);
    return chosen == (size_t)target ? -1 : exp(scores[chosen] - scores[(size_t)target]);
}

static Grid *start_grid(Call *call, const Dataset *data, const size_t *ranked, size_t features)
{
    GridColumn columns[OWN_COLUMNS + CHIEF_FEATURES] = {
        {"row", "row", SHOW_EXACT, 0},
        {"actual", "actual", SHOW_EXACT, 0},
        {"predicted", "predicted", SHOW_PLAIN, 0},
        data->task == TASK_REGRESSION ? (GridColumn){"error", "error", SHOW_PLAIN, 1}
                                      : (GridColumn){"probability", "p(actual)", SHOW_PLAIN, 1},
    };
    Strings keys = {0};
    for (size_t i = 0; i < features; i++) {
        const char *name = data->features[ranked[i]].name;
        bool taken = false;
        for (size_t own = 0; own < OWN_COLUMNS; own++) {
            taken |= text_equal(name, columns[own].key);
        }
        strings_add(&keys, "%s%s", taken ? "feature:" : "", name);
        columns[OWN_COLUMNS + i] = (GridColumn){keys.items[i], name, SHOW_PLAIN, 2 + (int)i};
    }
    Grid *grid = report_grid(call->report, "worst", GRID_RECORDS, columns, OWN_COLUMNS + features);
    strings_free(&keys);
    return grid;
}

static void add_row(const Call *call, Grid *grid, const HeldOut *held, size_t i,
                    const size_t *ranked)
{
    const Dataset *data = held->data;
    const size_t row = dataset_table_row(data, held->rows[i]);
    const double *scores = held_out_scores(held, i);
    const double target = held_out_target(held, i);
    Value cells[OWN_COLUMNS + CHIEF_FEATURES] = {value_integer(row + 1), value_number(target),
                                                 value_number(*scores),
                                                 value_number(target - *scores)};
    if (data->task == TASK_CLASSIFICATION) {
        cells[1] = value_text(data->classes[(size_t)target]);
        cells[2] = value_text(data->classes[held_out_class(held, i)]);
        cells[3] = value_number(held->evaluation->probabilities ? scores[(size_t)target] : NAN);
    }
    Text texts[CHIEF_FEATURES] = {{0}};
    for (size_t f = 0; OWN_COLUMNS + f < grid->column_count; f++) {
        const Column *column = call->state->table->columns[data->features[ranked[f]].column];
        if (column->type == COLUMN_NUMBER) {
            cells[OWN_COLUMNS + f] = value_number(column->values[row]);
        } else {
            column_format(column, row, &texts[f]);
            if (unicode_width(text_chars(&texts[f])) > LONGEST_TEXT) {
                char *clipped = unicode_clip(texts[f].chars, LONGEST_TEXT);
                text_clear(&texts[f]);
                text_add(&texts[f], "%s", clipped);
                free(clipped);
            }
            cells[OWN_COLUMNS + f] = value_text(texts[f].chars);
        }
    }
    grid_add_row(grid, cells);
    strings_add(&grid->actions, "view row %zu", row + 1);
    for (size_t f = 0; f < CHIEF_FEATURES; f++) {
        text_free(&texts[f]);
    }
}

static bool list_worst(Call *call, HeldOut *held, size_t most)
{
    const size_t *ranked = ranked_features(call);
    double *keys = ARENA_ARRAY(&held->arena, double, held->count);
    uint32_t *order = ARENA_ARRAY(&held->arena, uint32_t, held->count);
    if (!ranked || !arena_ok(&held->arena, call->error)) {
        return false;
    }
    size_t wrong = 0;
    for (size_t i = 0; i < held->count; i++) {
        keys[i] = -badness(held, i);
        wrong += keys[i] <= 0;
    }
    if (!sort_order(keys, held->count, order, call->error)) {
        return false;
    }
    const size_t count = MIN(most, wrong);
    report_field(call->report, "rows", value_integer(held->count));
    if (held->data->task == TASK_REGRESSION) {
        report_line(call->report, "the %s largest error%s in %s held-out rows",
                    number_grouped(count).chars, text_plural(count),
                    number_grouped(held->count).chars);
    } else {
        report_line(call->report, "%s of %s held-out rows %s misclassified%s",
                    number_grouped(wrong).chars, number_grouped(held->count).chars,
                    wrong == 1 ? "is" : "are", wrong > 1 ? "; the most confident first" : "");
    }
    Grid *grid =
        start_grid(call, held->data, ranked, MIN(held->data->feature_count, CHIEF_FEATURES));
    for (size_t i = 0; i < count; i++) {
        add_row(call, grid, held, order[i], ranked);
    }
    return true;
}

static bool run_worst(Call *call)
{
    double count = 0;
    HeldOut held = {0};
    const bool ok = call_number(call, 0, &count_spec, &count) && held_out_read(call, &held) &&
                    list_worst(call, &held, (size_t)count);
    arena_free(&held.arena);
    return ok;
}

const Command worst_rows_command = {
    .name = "worst",
    .usage = "[N]",
    .summary = "list the held-out rows that the model gets most wrong",
    .details = "The N largest errors (actual minus predicted), or the N most confident mistakes "
               "of class; 10 by default. Each comes with its row of the table, counted from 1, "
               "and the features most associated with the target. On the screen, Enter opens the "
               "row in the Data tab.\n\n"
               "  worst 20",
    .most_words = 1,
    .needs_table = true,
    .run = run_worst,
};
