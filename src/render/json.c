/* Reports as JSON. It is pure ASCII, so nothing in a user's text can act on a terminal. */
#include "render/render.h"

#include "base/digits.h"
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
}

/* The plot that is a report's whole output; or NULL. Other plots only repeat a grid. */
static const Plot *sole_plot(const Report *report)
{
    return report->block_count == 1 ? report->blocks[0].plot : NULL;
}

/* All but `command` and a plot's `series`. */
static json_t *from_report(const Report *report, const Error *outcome)
{
    json_t *record = json_object();
    put(&record, "ok", json_boolean(outcome->kind == ERROR_NONE));
    if (outcome->kind != ERROR_NONE) {
        put(&record, "error", from_text(outcome->message));
    }
    for (size_t i = 0; i < report->block_count; i++) {
        const Block *block = &report->blocks[i];
        if (block->kind == BLOCK_FIELD) {
            put(&record, block->key, from_value(&block->value));
        } else if (block->kind == BLOCK_GRID && block->key) {
            put(&record, block->key, from_grid(block->grid));
        }
    }
    if (sole_plot(report)) {
        put_plot(&record, sole_plot(report));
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

/* Takes over `json`, and writes it between two pieces of our own. */
static bool write_json(const char *before, json_t *json, size_t flags, const char *after,
                       FILE *stream, Error *error)
{
    if (!json) {
        return FAIL(error, "out of memory while writing JSON; ask for fewer rows");
    }
    flags |= JSON_ENSURE_ASCII | JSON_ENCODE_ANY;
    const bool written = fputs(before, stream) != EOF &&
                         json_dump_callback(json, write_piece, stream, flags) == 0 &&
                         fputs(after, stream) != EOF;
    const int cause = errno;
    json_decref(json);
    return written || FAIL(error, "cannot write the JSON: %s", strerror(cause));
}

/* A series may have millions of points, so it goes straight to the stream. Once the job is
 * stopped, what is left of it is cut short, and the record still closes. */
typedef struct {
    FILE *stream;
    const Job *job;
    Error *outcome;
} SeriesWriter;

static void write_numbers(const SeriesWriter *writer, const char *key, const double *numbers,
                          const uint32_t *integers, size_t count)
{
    enum { CHECK_EVERY = 4096 };
    fprintf(writer->stream, ", \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        if (i % CHECK_EVERY == 0 && writer->job && !job_check(writer->job, writer->outcome)) {
            break;
        }
        const double number = numbers ? numbers[i] : integers[i];
        NumberText text = {"null"};
        const size_t length = isfinite(number) ? digits_write(number, &text) : strlen(text.chars);
        write_piece(", ", i > 0 ? 2 : 0, writer->stream);
        write_piece(text.chars, length, writer->stream);
    }
    fputc(']', writer->stream);
}

static bool write_series(const SeriesWriter *writer, const Plot *plot, Error *error)
{
    fputs("\"series\": [", writer->stream);
    for (size_t i = 0; i < plot->series_count; i++) {
        const Series *series = plot->series[i];
        if (!write_json(i > 0 ? ", {\"name\": " : "{\"name\": ", from_text(series->name), 0, "",
                        writer->stream, error)) {
            return false;
        }
        write_numbers(writer, "x", series->x, NULL, series->count);
        write_numbers(writer, "y", series->y, NULL, series->count);
        if (series->low) {
            write_numbers(writer, "low", series->low, NULL, series->count);
            write_numbers(writer, "high", series->high, NULL, series->count);
        }
        if (series->groups) {
            write_numbers(writer, "class", NULL, series->groups, series->count);
        }
        fputc('}', writer->stream);
    }
    fputs("], ", writer->stream);
    return true;
}

bool render_json(const Report *report, FILE *stream, const Job *job, Error *error)
{
    Error outcome = report->error;
    json_t *rest = from_report(report, &outcome);
    bool ok = write_json("{\"command\": ", rest ? from_text(report->command) : NULL, 0, ", ",
                         stream, error) &&
              (!sole_plot(report) ||
               write_series(&(SeriesWriter){stream, job, &outcome}, sole_plot(report), error));
    const bool stopped = outcome.kind != report->error.kind;
    if (stopped) {
        json_decref(rest);
        rest = from_report(report, &outcome);
    }
    ok = ok && write_json("", json_incref(rest), JSON_EMBED, "}\n", stream, error);
    json_decref(rest);
    if (ok && stopped) {
        *error = outcome;
    }
    return ok && !stopped;
}

bool render_grid_json(const Grid *grid, FILE *stream, Error *error)
{
    return write_json("", from_grid(grid), 0, "\n", stream, error);
}
