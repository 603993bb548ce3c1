#include "command/results/figures.h"

#include "data/expr.h"
#include "model/type.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

static void add_figure(Figures *figures, const char *row, const char *key, Value value)
{
    *(NamedFigure *)PUSH(figures->items, figures->count) =
        (NamedFigure){text_format("%s%s%s", row, *row ? "." : "", key), value};
}

static void add_row(Figures *figures, const char *name, const Grid *grid, size_t row, size_t first)
{
    for (size_t c = first; c < grid->column_count; c++) {
        const GridColumn *column = &grid->columns[c];
        const Value *cell = &grid->cells[row * grid->column_count + c];
        if (column->key && column->show == SHOW_INTERVAL) {
            const bool known = cell->kind == VALUE_NUMBERS && cell->count == 2;
            add_figure(figures, name, "low", known ? value_number(cell->numbers[0]) : value_null());
            add_figure(figures, name, "high",
                       known ? value_number(cell->numbers[1]) : value_null());
        } else if (column->key && cell->kind != VALUE_NUMBERS) {
            add_figure(figures, name, column->key, *cell);
        }
    }
}

/* A row goes by its first cell if that is a name, else by its place. */
static void add_grid(Figures *figures, const char *key, const Grid *grid)
{
    for (size_t row = 0; row < grid->rows && grid->shape != GRID_ARRAYS; row++) {
        const Value *cells = &grid->cells[row * grid->column_count];
        if (cells->kind != VALUE_TEXT || text_equal(key, "points")) {
            char *name = text_format("%s.%zu", key, row + 1);
            add_row(figures, name, grid, row, 0);
            free(name);
        } else if (grid->shape == GRID_PAIRS) {
            add_figure(figures, key, cells[0].text, cells[1]);
        } else {
            add_row(figures, cells->text, grid, row, 1);
        }
    }
}

static bool same_value(const Value *a, const Value *b)
{
    if (a->kind == VALUE_TEXT || b->kind == VALUE_TEXT) {
        return text_equal(a->text, b->text);
    }
    return a->number == b->number;
}

/* Where a report is about one metric, METRIC.test is the score that it stands behind: a search's
 * nested score, the best model's, or that of a curve's best point. */
static void add_metric(Figures *figures, const Report *report)
{
    const Value *metric = report_find_field(report, "metric");
    if (!metric || metric->kind != VALUE_TEXT || report_find_grid(report, "metrics")) {
        return;
    }
    const Value *nested = report_find_field(report, "nested");
    const Value *best = report_find_field(report, "best");
    const Grid *models = report_find_grid(report, "models");
    const Grid *points = report_find_grid(report, "points");
    const Value *expect = report_find_field(report, "expect");
    if (expect) {
        add_figure(figures, metric->text, "expect", *expect);
    }
    if (nested) {
        add_figure(figures, metric->text, "test", *nested);
    } else if (models && models->rows > 0) {
        add_row(figures, metric->text, models, 0, 1);
    }
    for (size_t row = 0; best && points && row < points->rows; row++) {
        if (same_value(&points->cells[row * points->column_count], best)) {
            add_row(figures, metric->text, points, row, 1);
        }
    }
}

void figures_add(Figures *figures, const Report *report)
{
    add_metric(figures, report);
    for (size_t i = 0; i < report->block_count; i++) {
        const Block *block = &report->blocks[i];
        if (block->kind == BLOCK_FIELD && block->value.kind != VALUE_NUMBERS) {
            add_figure(figures, "", block->key, block->value);
        } else if (block->kind == BLOCK_GRID && block->key) {
            add_grid(figures, block->key, block->grid);
        }
    }
}

void figures_free(Figures *figures)
{
    for (size_t i = 0; i < figures->count; i++) {
        free(figures->items[i].name);
    }
    free(figures->items);
    *figures = (Figures){0};
}

const NamedFigure *figures_find(const Figures *figures, const char *name)
{
    const NamedFigure *alike = NULL;
    for (const NamedFigure *figure = figures->items; figure < figures->items + figures->count;
         figure++) {
        if (text_equal(figure->name, name)) {
            return figure;
        }
        alike = !alike && strcasecmp(figure->name, name) == 0 ? figure : alike;
    }
    return alike;
}

static bool magnifies_rounding(const Spec *spec)
{
    bool magnifies = spec->type->magnifies_rounding;
    for (size_t i = 0; i < spec->member_count; i++) {
        magnifies |= magnifies_rounding(spec->members[i]);
    }
    return magnifies;
}

/* To about five digits, or two, as another machine's arithmetic may change the later ones. A score
 * such as r2 is held to the same decimals however near 0 it is. */
static bool pin_number(const Run *run, const NamedFigure *figure, bool has_units, Strings *lines)
{
    if (!figure || figure->value.kind != VALUE_NUMBER || !isfinite(figure->value.number)) {
        return false;
    }
    const double value = figure->value.number;
    const double size = has_units && value != 0 ? fabs(value) : fmax(fabs(value), 0.1);
    const int exponent = (int)floor(log10(size));
    const bool rough = magnifies_rounding(run->state->spec);
    Text name = {0};
    expr_quote_name(&name, figure->name);
    strings_add(lines, "assert abs(%s %c %.7g) < %de%d", name.chars, value < 0 ? '+' : '-',
                fabs(value), rough ? 3 : 1, exponent - (rough ? 1 : 4));
    text_free(&name);
    return true;
}

void figures_pin(const Run *run, Strings *lines)
{
    static const char *const parts[] = {"test", "train"};
    const Metric *metric = state_metric(run->state);
    Figures figures = {0};
    figures_add(&figures, run->report);
    bool pinned = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *name = text_format("%s.%s", metric->name, parts[i]);
        const NamedFigure *figure = figures_find(&figures, name);
        /* What is left of a perfect fit's error is rounding, which differs between machines. */
        const NamedFigure *r2 = figures_find(&figures, i == 1 ? "r2.train" : "r2.test");
        const bool perfect = r2 && r2->value.number > 1 - 1e-12;
        pinned |= pin_number(run, perfect && figure ? r2 : figure, metric->lower_is_better, lines);
        free(name);
    }
    const NamedFigure *verdict = figures_find(&figures, "verdict");
    if (verdict && verdict->value.kind == VALUE_TEXT) {
        strings_add(lines, "assert verdict == \"%s\"", verdict->value.text);
    }
    if (!pinned) {
        (void)pin_number(run, figures_find(&figures, "points.1.error"), true, lines);
    }
    figures_free(&figures);
}
