#include "command/lab/lab.h"
#include "eval/scorer.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

static const ParamSpec count_word = {
    .name = "N", .kind = PARAM_INTEGER, .initial = "10", .low = 1, .high = 100000};

/* The residual; or how far the right class's score falls short of the highest other. */
static double miss_of(const Dataset *data, const Evaluation *evaluation, size_t row)
{
    const double *scores = evaluation->held_out + row * dataset_width(data);
    if (data->task == TASK_REGRESSION) {
        return data->target[row] - scores[0];
    }
    const size_t actual = (size_t)data->target[row];
    double rival = -INFINITY;
    for (size_t c = 0; c < data->class_count; c++) {
        rival = c == actual ? rival : fmax(rival, scores[c]);
    }
    return rival - scores[actual];
}

static void list_rows(Call *call, const Dataset *data, const Evaluation *evaluation,
                      const uint32_t *order, size_t count)
{
    const bool classes = data->task == TASK_CLASSIFICATION;
    const GridColumn columns[] = {
        {.key = "row", .title = "row"},
        {.key = "actual", .title = data->target_name},
        {.key = "prediction", .title = "prediction"},
        {.key = classes ? "margin" : "residual", .title = classes ? "margin" : "residual"},
    };
    report_line(call->report, "The %s held-out row%s with the worst predictions",
                number_grouped(count).chars, text_plural(count));
    Grid *grid = report_grid(call->report, "rows", GRID_RECORDS, columns, COUNT_OF(columns));
    for (size_t i = 0; i < count; i++) {
        const size_t row = order[i];
        const size_t number = (data->table_rows ? data->table_rows[row] : row) + 1;
        const double *scores = evaluation->held_out + row * dataset_width(data);
        grid_add_row(
            grid, (Value[]){value_integer(number),
                            classes ? value_text(data->classes[(size_t)data->target[row]])
                                    : value_number(data->target[row]),
                            classes ? value_text(
                                          data->classes[predicted_class(scores, data->class_count)])
                                    : value_number(scores[0]),
                            value_number(miss_of(data, evaluation, row))});
        strings_add(&grid->actions, "view row %zu", number);
    }
}

static bool run_worst(Call *call)
{
    ParamValue wanted = {0};
    if (!param_parse(&count_word,
                     call->words.count ? call->words.items[0].text : count_word.initial, &wanted,
                     call->error)) {
        return false;
    }
    const size_t most = (size_t)wanted.number;
    param_free(&wanted);
    const Evaluation *evaluation = call_evaluation(call);
    const Dataset *data = evaluation ? call_dataset(call) : NULL;
    if (!data) {
        return false;
    }
    Arena arena = {0};
    double *keys = ARENA_ARRAY(&arena, double, data->rows);
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, data->rows);
    bool ok = arena_ok(&arena, call->error);
    size_t held_out = 0;
    for (size_t row = 0; ok && row < data->rows; row++) {
        const bool scored = evaluation->held_out_split[row] >= 0;
        const double miss = scored ? miss_of(data, evaluation, row) : NAN;
        keys[row] = data->task == TASK_REGRESSION ? -fabs(miss) : -miss;
        held_out += scored;
    }
    ok = ok && sort_order(keys, data->rows, order, call->error);
    if (ok) {
        list_rows(call, data, evaluation, order, MIN(most, held_out));
    }
    arena_free(&arena);
    return ok;
}

const Command worst_command = {
    .name = "worst",
    .usage = "[N]",
    .summary = "list the held-out rows with the worst predictions",
    .details =
        "N is 10 unless given. Such rows are often mistyped or mislabelled. Rows are numbered "
        "from 1 as in the table, and on the screen Enter opens one in the Data tab. For "
        "classes, the margin is how far the highest wrong class's score is above the right "
        "one's.",
    .most_words = 1,
    .needs_table = true,
    .run = run_worst,
};
