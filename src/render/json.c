/* Reports as JSON. It is pure ASCII, so nothing in a user's text can act on a terminal. */
#include "render/render.h"

#include "base/unicode.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every builder here returns NULL when memory runs out. These two take over `item`, and free the
 * container if it cannot be added, so that a failure is never a silently shorter record. */
static void append(json_t **array, json_t *item)
{
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

static void put(json_t **object, const char *key, json_t *item)
{
    char *valid = unicode_valid(key);
    if (json_object_set_new(*object, valid, item) != 0) {
        json_decref(*object);
        *object = NULL;
    }
    free(valid);
}

static json_t *from_text(const char *text)
{
    char *valid = unicode_valid(text);
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

static json_t *from_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *from_numbers(const double *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < count; i++) {
        append(&array, from_number(numbers[i]));
    }
    return array;
}

static json_t *from_strings(const Strings *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++) {
        append(&array, from_text(list->items[i]));
    }
    return array;
}

static json_t *from_value(const Value *value)
{
    switch (value->kind) {
    case VALUE_BOOL:
        return json_boolean(value->number != 0);
    case VALUE_INTEGER:
        return json_integer((json_int_t)value->number);
    case VALUE_NUMBER:
        return from_number(value->number);
    case VALUE_TEXT:
        return from_text(value->text);
    case VALUE_NUMBERS:
        return from_numbers(value->numbers, value->count);
    case VALUE_NULL:
        break;
    }
    return json_null();
}

static json_t *from_row(const Grid *grid, const Value *cells)
{
    if (grid->shape == GRID_PAIRS) {
        return from_value(&cells[1]);
    }
    json_t *row = grid->shape == GRID_ARRAYS ? json_array() : json_object();
    for (size_t i = grid->shape == GRID_KEYED ? 1 : 0; i < grid->column_count; i++) {
        const char *key = grid->columns[i].key;
        if (key && grid->shape == GRID_ARRAYS) {
            append(&row, from_value(&cells[i]));
        } else if (key) {
            put(&row, key, from_value(&cells[i]));
        }
    }
    return row;
}

static json_t *from_grid(const Grid *grid)
{
    const bool keyed = grid->shape == GRID_KEYED || grid->shape == GRID_PAIRS;
    json_t *rows = keyed ? json_object() : json_array();
    for (size_t i = 0; rows && i < grid->rows; i++) {
        const Value *cells = grid->cells + i * grid->column_count;
        json_t *row = from_row(grid, cells);
        if (!keyed) {
            append(&rows, row);
        } else if (cells->kind == VALUE_TEXT) {
            put(&rows, cells->text, row);
        } else {
            put(&rows, number_exact(cells->number).chars, row);
        }
    }
    return rows;
}

static json_t *from_series(const Series *series)
{
    json_t *object = json_object();
    put(&object, "name", from_text(series->name));
    put(&object, "x", from_numbers(series->x, series->count));
    put(&object, "y", from_numbers(series->y, series->count));
    if (series->low) {
        put(&object, "low", from_numbers(series->low, series->count));
        put(&object, "high", from_numbers(series->high, series->count));
    }
    if (series->groups) {
        json_t *groups = json_array();
        for (size_t i = 0; i < series->count; i++) {
            append(&groups, json_integer(series->groups[i]));
        }
        put(&object, "class", groups);
    }
    return object;
}

static void put_plot(json_t **record, const Plot *plot)
{
    put(record, "kind", from_text(plot->kind));
    put(record, "title", from_text(plot->title));
    put(record, "x_name", from_text(plot->x_name));
    put(record, "y_name", from_text(plot->y_name));
    if (plot->labels.count > 0) {
        put(record, "labels", from_strings(&plot->labels));
    }
    if (plot->y_labels.count > 0) {
        put(record, "y_labels", from_strings(&plot->y_labels));
    }
    json_t *marks = json_object();
    for (size_t i = 0; i < plot->mark_count; i++) {
        put(&marks, plot->marks[i].name, from_number(plot->marks[i].x));
    }
    put(record, "marks", marks);
    json_t *series = json_array();
    for (size_t i = 0; i < plot->series_count; i++) {
        append(&series, from_series(plot->series[i]));
    }
    put(record, "series", series);
}

static json_t *from_report(const Report *report)
{
    json_t *record = json_object();
    put(&record, "command", from_text(report->command));
    put(&record, "ok", json_boolean(report->error.kind == ERROR_NONE));
    if (report->error.kind != ERROR_NONE) {
        put(&record, "error", from_text(report->error.message));
    }
    for (size_t i = 0; i < report->block_count; i++) {
        const Block *block = &report->blocks[i];
        if (block->kind == BLOCK_FIELD) {
            put(&record, block->key, from_value(&block->value));
        } else if (block->kind == BLOCK_GRID && block->key) {
            put(&record, block->key, from_grid(block->grid));
        } else if (block->kind == BLOCK_PLOT && text_equal(report->command, "plot")) {
            put_plot(&record, block->plot);
        }
    }
    put(&record, "notes", from_strings(&report->notes));
    put(&record, "seconds", from_number(report->seconds));
    return record;
}

/* DEL is the one control character that jansson leaves unescaped. */
static int write_piece(const char *piece, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if ((piece[i] == 0x7f ? fputs("\\u007F", stream) : putc_unlocked(piece[i], stream)) < 0) {
            return -1;
        }
    }
    return 0;
}

/* Takes over `json`. */
static bool write_line(json_t *json, FILE *stream, Error *error)
{
    if (!json) {
        return FAIL(error, "out of memory while writing JSON; ask for fewer rows");
    }
    const bool written = json_dump_callback(json, write_piece, stream, JSON_ENSURE_ASCII) == 0 &&
                         fputc('\n', stream) != EOF;
    const int cause = errno;
    json_decref(json);
    return written || FAIL(error, "cannot write the JSON: %s", strerror(cause));
}

bool render_json(const Report *report, FILE *stream, Error *error)
{
    return write_line(from_report(report), stream, error);
}

bool render_grid_json(const Grid *grid, FILE *stream, Error *error)
{
    return write_line(from_grid(grid), stream, error);
}
