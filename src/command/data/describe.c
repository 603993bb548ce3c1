#include "command/data/column_facts.h"
#include "command/data/columns.h"
#include "data/calendar.h"

#include <math.h>
#include <stdlib.h>

enum { LEVELS_SHOWN = 15, LEVELS_RECORDED = 1000, MOST_BINS = 30, BAR_WIDTH = 20 };

static bool add_histogram(Call *call, const Column *column, const Sample *rows,
                          const ColumnSummary *extent)
{
    const size_t bins = MIN((size_t)ceil(sqrt((double)extent->count)), MOST_BINS);
    Plot *plot = report_plot(call->report, "hist", "Histogram of %s", column->name);
    plot_name_axes(plot, column->name, "rows");
    Series *series = plot_add_series(plot, "", SERIES_BINS, ROLE_DATA, bins, call->error);
    if (!series) {
        return false;
    }
    for (size_t bin = 0; bin < bins; bin++) {
        const double along = ((double)bin + 0.5) / (double)bins;
        series->x[bin] = (1 - along) * extent->min + along * extent->max;
    }
    return profile_histogram(column, rows, series->y, bins, call->error);
}

static bool describe_numbers(Call *call, const Column *column, const Sample *rows,
                             const ColumnFacts *facts)
{
    static const double fractions[] = {0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};
    static const GridColumn titles[] = {
        {.key = "min", .title = "min"},
        {.key = "p5", .title = "5%", .drop_order = 2},
        {.key = "p25", .title = "25%", .drop_order = 1},
        {.key = "median", .title = "median"},
        {.key = "p75", .title = "75%", .drop_order = 1},
        {.key = "p95", .title = "95%", .drop_order = 2},
        {.key = "max", .title = "max"},
    };
    double quantiles[COUNT_OF(fractions)];
    if (!profile_quantiles(column, rows, fractions, COUNT_OF(fractions), quantiles, call->error)) {
        return false;
    }
    const bool dates = column->type == COLUMN_DATE;
    if (!dates && facts->extent.count > 1) {
        report_line(call->report, "mean %s, sd %s", number_rounded(facts->extent.mean, 4).chars,
                    number_rounded(facts->sd, 4).chars);
    }
    NumberText days[COUNT_OF(fractions)];
    Value cells[COUNT_OF(fractions)];
    for (size_t q = 0; q < COUNT_OF(fractions); q++) {
        days[q] = dates ? calendar_format(floor(quantiles[q])) : (NumberText){""};
        cells[q] = dates ? value_text(days[q].chars) : value_number(quantiles[q]);
    }
    grid_add_row(report_grid(call->report, "quantiles", GRID_RECORDS, titles, COUNT_OF(titles)),
                 cells);
    return dates || facts->extent.min == facts->extent.max ||
           add_histogram(call, column, rows, &facts->extent);
}

static bool describe_levels(Call *call, const Column *column, const Sample *rows,
                            const ColumnFacts *facts)
{
    static const GridColumn titles[] = {
        {.key = "name", .title = "level"},
        {.key = "count", .title = "rows"},
        {.key = "share", .title = "share"},
        {.title = "", .drop_order = 1},
    };
    static const char bar[BAR_WIDTH + 1] = "####################";
    size_t count = 0;
    LevelCount *levels = profile_levels(column, rows, &count, call->error);
    if (!levels) {
        return false;
    }
    report_line(call->report, "%s level%s", number_grouped(count).chars, text_plural(count));
    Grid *grid = report_grid(call->report, "levels", GRID_RECORDS, titles, COUNT_OF(titles));
    grid->text_rows = LEVELS_SHOWN;
    for (size_t i = 0; i < MIN(count, LEVELS_RECORDED); i++) {
        const size_t length = (BAR_WIDTH * levels[i].count + levels[0].count / 2) / levels[0].count;
        grid_add_row(grid,
                     (Value[]){value_text(column->levels[levels[i].code]),
                               value_integer(levels[i].count),
                               value_number((double)levels[i].count / (double)facts->extent.count),
                               value_text(bar + BAR_WIDTH - length)});
    }
    free(levels);
    return true;
}

static void introduce(Call *call, size_t index, const TableFacts *table)
{
    const State *state = call->state;
    const Column *column = state->table->columns[index];
    const ColumnUse *use = &table->uses[index];
    const ColumnSummary *extent = &table->facts->extent;
    const char *role = use->selected ? "a feature" : "not selected";
    report_line(call->report, "%s: %s, %s value%s, %s missing; %s%s", column->name,
                column_type_name(column->type), number_grouped(extent->count).chars,
                text_plural(extent->count),
                extent->missing ? number_grouped(extent->missing).chars : "none",
                index == state->target.column ? "the "
                : use->reason                 ? "left out: "
                                              : "",
                use->reason ? use->reason : role);
    if (column->formula) {
        report_line(call->report, "derived as %s", column->formula);
    }
    if (!isnan(table->facts->association)) {
        const bool numeric_target = state->target.task == TASK_REGRESSION;
        const char *measure = column->values && numeric_target   ? "correlation"
                              : column->codes && !numeric_target ? "Cramer's V"
                                                                 : "correlation ratio";
        report_line(call->report, "%s with %s: %.2f", measure,
                    state->table->columns[state->target.column]->name, table->facts->association);
    }
}

static bool describe_column(Call *call, size_t index)
{
    const Column *column = call->state->table->columns[index];
    TableFacts table = {0};
    bool ok = table_facts(call, index, false, &table);
    if (ok) {
        introduce(call, index, &table);
        if (table.facts->extent.count > 0) {
            ok = (column->values ? describe_numbers : describe_levels)(call, column, &table.rows,
                                                                       table.facts);
        }
        table_facts_record(call, &table, false);
    }
    arena_free(&table.arena);
    return ok;
}

static bool run_describe(Call *call)
{
    const State *state = call->state;
    const Table *table = state->table;
    job_begin(call->job, "describing");
    if (call->words.count > 0) {
        size_t index = 0;
        return table_find(table, call->words.items[0].text, &index, call->error) &&
               describe_column(call, index);
    }
    size_t visible = 0;
    for (size_t row = 0; row < table->rows; row++) {
        visible += selection_passes(state, row) && !selection_is_sealed(state, row);
    }
    report_line(call->report, "%s: %s%s%s row%s, %s column%s", table->name,
                visible < table->rows ? number_grouped(visible).chars : "",
                visible < table->rows ? " of " : "", number_grouped(table->rows).chars,
                text_plural(table->rows), number_grouped(table->column_count).chars,
                text_plural(table->column_count));
    return columns_report(call, false);
}

const Command describe_command = {
    .name = "describe",
    .usage = "[COL]",
    .summary = "profile every column, or one in detail",
    .details = "Shows missing cells, quantiles, the commonest levels and a small histogram, on the "
               "rows that pass the filter and are not sealed.\n\n"
               "assoc is a column's association with the target. Between numbers it is Pearson's "
               "correlation, from -1 to 1. Between numbers and levels it is the correlation ratio, "
               "and between levels it is Cramer's V; these run from 0 to 1, and are corrected for "
               "the number of levels. A value near 0 does not rule out a curve or an "
               "interaction.\n\n"
               "  describe price",
    .most_words = 1,
    .takes = TAKES_COLUMNS,
    .needs_table = true,
    .run = run_describe,
};
