#include "report/report.h"

#include <stdlib.h>
#include <string.h>

Report *report_new(const char *command, const char *statement)
{
    Report *report = mem_small(1, sizeof *report);
    atomic_init(&report->references, 1);
    report->command = mem_string(command ? command : "");
    report->statement = mem_string(statement ? statement : "");
    return report;
}

Report *report_retain(Report *report)
{
    atomic_fetch_add(&report->references, 1);
    return report;
}

static void grid_free(Grid *grid)
{
    if (grid) {
        free(grid->columns);
        free(grid->cells);
        strings_free(&grid->actions);
        arena_free(&grid->arena);
        free(grid);
    }
}

void report_drop_blocks(Report *report)
{
    for (size_t i = 0; i < report->block_count; i++) {
        grid_free(report->blocks[i].grid);
        plot_free(report->blocks[i].plot);
    }
    free(report->blocks);
    report->blocks = NULL;
    report->block_count = 0;
}

void report_release(Report *report)
{
    if (!report || atomic_fetch_sub(&report->references, 1) > 1) {
        return;
    }
    report_drop_blocks(report);
    strings_free(&report->notes);
    arena_free(&report->arena);
    free(report->command);
    free(report->statement);
    free(report->action);
    free(report);
}

static const char *keep_text(Arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text) + 1, 1) : NULL;
}

/* What the arena refuses becomes null, and report_complete() tells of it. */
static Value keep_value(Arena *arena, Value value)
{
    if (value.kind == VALUE_TEXT) {
        return value_text(keep_text(arena, value.text));
    }
    if (value.kind == VALUE_NUMBERS && value.count > 0) {
        return value_numbers(arena_copy(arena, value.numbers, value.count, sizeof(double)),
                             value.count);
    }
    return value;
}

static Block *add_block(Report *report, BlockKind kind, const char *key)
{
    Block *block = PUSH(report->blocks, report->block_count);
    block->kind = kind;
    block->key = key;
    return block;
}

void report_field(Report *report, const char *key, Value value)
{
    add_block(report, BLOCK_FIELD, key)->value = keep_value(&report->arena, value);
}

static void add_text(Report *report, BlockKind kind, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

static void add_text(Report *report, BlockKind kind, const char *format, va_list arguments)
{
    Text text = {0};
    text_add_list(&text, format, arguments);
    const char *kept = keep_text(&report->arena, text_chars(&text));
    add_block(report, kind, NULL)->value = value_text(kept ? kept : "");
    text_free(&text);
}

void report_line(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_text(report, BLOCK_LINE, format, arguments);
    va_end(arguments);
}

void report_verbatim(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_text(report, BLOCK_VERBATIM, format, arguments);
    va_end(arguments);
}

void report_note(Report *report, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);

    Strings note = {0};
    strings_add(&note, "%s", text_chars(&text));
    report_notes(report, &note);
    strings_free(&note);
    text_free(&text);
}

void report_notes(Report *report, const Strings *notes)
{
    strings_merge(&report->notes, notes);
}

Grid *report_grid(Report *report, const char *key, GridShape shape, const GridColumn *columns,
                  size_t column_count)
{
    Grid *grid = mem_small(1, sizeof *grid);
    grid->shape = shape;
    grid->column_count = column_count;
    grid->columns = mem_small(column_count, sizeof *columns);
    for (size_t i = 0; i < column_count; i++) {
        grid->columns[i] = columns[i];
        grid->columns[i].key = keep_text(&grid->arena, columns[i].key);
        grid->columns[i].title = keep_text(&grid->arena, columns[i].title);
    }
    add_block(report, BLOCK_GRID, key)->grid = grid;
    return grid;
}

void grid_add_row(Grid *grid, const Value *cells)
{
    const size_t used = grid->rows * grid->column_count;
    if (grid->error.kind != ERROR_NONE ||
        !mem_reserve((void *)&grid->cells, &grid->capacity, used + grid->column_count,
                     sizeof *cells, &grid->error)) {
        return;
    }
    for (size_t i = 0; i < grid->column_count; i++) {
        grid->cells[used + i] = keep_value(&grid->arena, cells[i]);
    }
    grid->rows++;
}

bool report_complete(const Report *report, Error *error)
{
    for (size_t i = 0; i < report->block_count; i++) {
        const Grid *grid = report->blocks[i].grid;
        if (grid && grid->error.kind != ERROR_NONE) {
            *error = grid->error;
            return false;
        }
        if (grid && !arena_ok(&grid->arena, error)) {
            return false;
        }
    }
    return arena_ok(&report->arena, error);
}

Plot *report_plot(Report *report, const char *kind, const char *title_format, ...)
{
    Text title = {0};
    va_list arguments;
    va_start(arguments, title_format);
    text_add_list(&title, title_format, arguments);
    va_end(arguments);
    Plot *plot = plot_new(kind, text_chars(&title));
    text_free(&title);
    add_block(report, BLOCK_PLOT, NULL)->plot = plot;
    return plot;
}

static const Block *find_block(const Report *report, BlockKind kind, const char *key)
{
    for (size_t i = 0; i < report->block_count; i++) {
        const Block *block = &report->blocks[i];
        if (block->kind == kind && (!key || text_equal(block->key, key))) {
            return block;
        }
    }
    return NULL;
}

const char *report_headline(const Report *report)
{
    const Block *block = find_block(report, BLOCK_LINE, NULL);
    return block ? block->value.text : NULL;
}

const Value *report_find_field(const Report *report, const char *key)
{
    const Block *block = find_block(report, BLOCK_FIELD, key);
    return block ? &block->value : NULL;
}

const Grid *report_find_grid(const Report *report, const char *key)
{
    const Block *block = find_block(report, BLOCK_GRID, key);
    return block ? block->grid : NULL;
}

const Plot *report_find_plot(const Report *report)
{
    const Block *block = find_block(report, BLOCK_PLOT, NULL);
    return block ? block->plot : NULL;
}

const Value *grid_find_cell(const Grid *grid, const char *first_cell, const char *key)
{
    size_t column = 0;
    while (column < grid->column_count && !text_equal(grid->columns[column].key, key)) {
        column++;
    }
    for (size_t row = 0; column < grid->column_count && row < grid->rows; row++) {
        const Value *cells = grid->cells + row * grid->column_count;
        if (cells->kind == VALUE_TEXT && text_equal(cells->text, first_cell)) {
            return &cells[column];
        }
    }
    return NULL;
}
