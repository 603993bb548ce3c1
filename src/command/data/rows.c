#include "command/command.h"
#include "command/selection.h"
#include "data/calendar.h"

#include <math.h>
#include <stdlib.h>

static const ParamSpec row_count = {"N", PARAM_INTEGER, "20",
                                    1,   UINT32_MAX,    .help = "rows to show"};

/* A file's numbers keep their digits, but fractions worked out here would have seventeen. */
static Show show_of(const Table *table, const Column *column, const Sample *rows, size_t first,
                    size_t count)
{
    const bool worked_out = column->values && (column->formula || table->truth);
    for (size_t i = first; worked_out && i < first + count; i++) {
        const double value = column->values[sample_row(rows, i)];
        if (value > floor(value)) {
            return SHOW_PLAIN;
        }
    }
    return SHOW_EXACT;
}

static Grid *start_grid(Call *call, const Sample *rows, size_t first, size_t count)
{
    const Table *table = call->state->table;
    GridColumn *titles = mem_small(table->column_count, sizeof *titles);
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = table->columns[c];
        const bool stays = c == 0 || c == call->state->target.column;
        titles[c] = (GridColumn){column->name, column->name,
                                 show_of(table, column, rows, first, count), stays ? 0 : (int)c};
    }
    Grid *grid = report_grid(call->report, "rows", GRID_ARRAYS, titles, table->column_count);
    grid->names_dropped = true;
    free(titles);
    return grid;
}

static Value cell_value(const Column *column, size_t row, NumberText *date)
{
    if (column_is_missing(column, row)) {
        return value_null();
    }
    if (column->type == COLUMN_DATE) {
        *date = calendar_format(column->values[row]);
        return value_text(date->chars);
    }
    return column->values ? value_number(column->values[row])
                          : value_text(column->levels[column->codes[row]]);
}

static bool add_rows(Call *call, const Sample *rows, size_t first, size_t count, Arena *arena)
{
    const Table *table = call->state->table;
    Value *cells = ARENA_ARRAY(arena, Value, table->column_count);
    NumberText *dates = ARENA_ARRAY(arena, NumberText, table->column_count);
    if (!arena_ok(arena, call->error) ||
        !mem_admit(4.0 * (double)count * (double)table->column_count * sizeof *cells,
                   "showing so many rows", call->error)) {
        return false;
    }
    Grid *grid = start_grid(call, rows, first, count);
    for (size_t i = first; i < first + count; i++) {
        for (size_t c = 0; c < table->column_count; c++) {
            cells[c] = cell_value(table->columns[c], sample_row(rows, i), &dates[c]);
        }
        grid_add_row(grid, cells);
        if (!job_check(call->job, call->error)) {
            return false;
        }
    }
    return true;
}

static bool run_rows(Call *call)
{
    double wanted = 0;
    Arena arena = {0};
    Sample rows;
    bool ok = call_number(call, 0, &row_count, &wanted) &&
              selection_visible_rows(call->state, &arena, &rows, call->error);
    const size_t first = (size_t)call_option(call, "from")->number - 1;
    if (ok && first > 0 && first >= rows.size) {
        ok = FAIL(call->error,
                  "there are only %s rows; lower from=", number_grouped(rows.size).chars);
    }
    if (ok) {
        const size_t count = MIN((size_t)wanted, rows.size - first);
        const size_t width = call->state->table->column_count;
        report_line(call->report, "rows %s to %s of %s, in %s column%s",
                    number_grouped(first + (count > 0)).chars, number_grouped(first + count).chars,
                    number_grouped(rows.size).chars, number_grouped(width).chars,
                    text_plural(width));
        ok = add_rows(call, &rows, first, count, &arena);
    }
    arena_free(&arena);
    return ok;
}

const Command rows_command = {
    .name = "rows",
    .usage = "[N]",
    .summary = "show the first rows",
    .details =
        "Shows 20 rows unless N is given, from those that pass the filter and are not sealed. "
        "Text leaves out the columns that do not fit; JSON and `export table` have them "
        "all.\n\n"
        "  rows 5 from=100",
    .options = PARAM_SPECS(&(const ParamSpec){"from", PARAM_INTEGER, "1", 1, UINT32_MAX,
                                              .help = "the first row to show"}),
    .most_words = 1,
    .needs_table = true,
    .run = run_rows,
};
