#include "command/recovery/report_archive.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_LIST = 1000 };

void archive_put_string(Archive *archive, const char *string)
{
    char *same = NULL;
    memcpy((void *)&same, (const void *)&string, sizeof same); /* writing does not change it */
    archive_string(archive, NULL, &same);
}

static void put_size(Archive *archive, size_t size)
{
    archive_size(archive, &size);
}

static size_t get_size(Archive *archive, size_t most)
{
    size_t size = 0;
    archive_size(archive, &size);
    return archive_require(archive, size <= most) ? size : 0;
}

/* Each item takes at least a byte. */
static size_t get_count(Archive *archive)
{
    return get_size(archive, archive->size - archive->position);
}

static const char *get_string(Archive *archive, Arena *arena)
{
    char *string = NULL;
    archive_string(archive, arena, &string);
    return string;
}

static void put_strings(Archive *archive, const Strings *list)
{
    put_size(archive, list->count);
    for (size_t i = 0; i < list->count; i++) {
        archive_put_string(archive, list->items[i]);
    }
}

static void get_strings(Archive *archive, Arena *scratch, Strings *list)
{
    for (size_t left = get_count(archive); left > 0; left--) {
        const char *string = get_string(archive, scratch);
        strings_add(list, "%s", string ? string : "");
    }
}

static void put_value(Archive *archive, Value value)
{
    value = value.kind == VALUE_NUMBERS && value.count > LONGEST_LIST ? value_null() : value;
    put_size(archive, value.kind);
    if (value.kind == VALUE_TEXT) {
        archive_put_string(archive, value.text);
    } else if (value.kind == VALUE_NUMBERS) {
        put_size(archive, value.count);
        for (size_t i = 0; i < value.count; i++) {
            archive_double(archive, &(double){value.numbers[i]});
        }
    } else {
        archive_double(archive, &value.number);
    }
}

static Value get_value(Archive *archive, Arena *scratch)
{
    Value value = {.kind = (ValueKind)get_size(archive, VALUE_NUMBERS)};
    if (value.kind == VALUE_TEXT) {
        return value_text(get_string(archive, scratch));
    }
    if (value.kind == VALUE_NUMBERS) {
        const size_t count = get_size(archive, LONGEST_LIST);
        double *numbers = ARENA_ARRAY(scratch, double, count);
        if (!archive_require(archive, numbers != NULL)) {
            return value_null();
        }
        archive_numbers(archive, numbers, count, sizeof *numbers);
        return value_numbers(numbers, count);
    }
    archive_double(archive, &value.number);
    return value;
}

static void put_grid(Archive *archive, const Grid *grid)
{
    put_size(archive, grid->shape);
    put_size(archive, grid->column_count);
    for (size_t c = 0; c < grid->column_count; c++) {
        const GridColumn *column = &grid->columns[c];
        archive_put_string(archive, column->key);
        archive_put_string(archive, column->title);
        put_size(archive, column->show);
        put_size(archive, (size_t)column->drop_order);
    }
    put_size(archive, grid->text_rows);
    put_size(archive, grid->rows);
    for (size_t i = 0; i < grid->rows * grid->column_count; i++) {
        put_value(archive, grid->cells[i]);
    }
    put_strings(archive, &grid->actions);
}

static void get_grid(Archive *archive, Arena *scratch, Report *report, const char *key)
{
    const GridShape shape = (GridShape)get_size(archive, GRID_ARRAYS);
    const size_t width = get_count(archive);
    GridColumn *columns = ARENA_ZEROED(scratch, GridColumn, width);
    Value *cells = ARENA_ARRAY(scratch, Value, width);
    if (!archive_require(archive, width > 0 && columns && cells)) {
        return;
    }
    for (size_t c = 0; c < width; c++) {
        columns[c].key = get_string(archive, scratch);
        columns[c].title = get_string(archive, scratch);
        columns[c].show = (Show)get_size(archive, UINT8_MAX);
        columns[c].drop_order = (int)get_size(archive, INT32_MAX);
    }
    Grid *grid = report_grid(report, key, shape, columns, width);
    grid->text_rows = get_size(archive, SIZE_MAX);
    for (size_t left = get_count(archive); left > 0 && !archive->damaged; left--) {
        for (size_t c = 0; c < width; c++) {
            cells[c] = get_value(archive, scratch);
        }
        grid_add_row(grid, cells);
    }
    get_strings(archive, scratch, &grid->actions);
}

void report_archive_write(Archive *archive, const Report *report)
{
    archive_put_string(archive, report->command);
    archive_put_string(archive, report->statement);
    archive_put_string(archive, report->action);
    archive_double(archive, &(double){report->seconds});
    put_strings(archive, &report->notes);
    put_size(archive, report->block_count);
    for (const Block *block = report->blocks; block < report->blocks + report->block_count;
         block++) {
        put_size(archive, block->kind);
        archive_put_string(archive, block->key);
        if (block->kind == BLOCK_GRID) {
            put_grid(archive, block->grid);
        } else if (block->kind != BLOCK_PLOT) {
            put_value(archive, block->value);
        }
    }
}

static void get_block(Archive *archive, Arena *scratch, Report *report)
{
    const BlockKind kind = (BlockKind)get_size(archive, BLOCK_PLOT);
    const char *key = get_string(archive, &report->arena); /* a report does not copy its keys */
    if (kind == BLOCK_GRID) {
        get_grid(archive, scratch, report, key);
    } else if (kind != BLOCK_PLOT) {
        const Value value = get_value(archive, scratch);
        if (!archive_require(archive, kind == BLOCK_FIELD ? key != NULL : value.text != NULL)) {
            return;
        }
        if (kind == BLOCK_FIELD) {
            report_field(report, key, value);
        } else {
            (kind == BLOCK_LINE ? report_line : report_verbatim)(report, "%s", value.text);
        }
    }
}

Report *report_archive_read(Archive *archive)
{
    Arena scratch = {0};
    const char *command = get_string(archive, &scratch);
    Report *report = report_new(command, get_string(archive, &scratch));
    const char *action = get_string(archive, &scratch);
    report->action = action ? mem_string(action) : NULL;
    archive_double(archive, &report->seconds);
    get_strings(archive, &scratch, &report->notes);
    for (size_t left = get_count(archive); left > 0 && !archive->damaged; left--) {
        get_block(archive, &scratch, report);
    }
    arena_free(&scratch);
    if (!archive_require(archive, true)) {
        report_release(report);
        return NULL;
    }
    return report;
}
