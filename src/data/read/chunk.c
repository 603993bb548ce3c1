#include "data/read/chunk.h"

#include "data/read/footnotes.h"
#include "data/read/lines.h"
#include "data/read/tokens.h"

#include <stdlib.h>

/* Footnotes are sought in so much of the end of the file, which the last chunk always has. */
enum { TAIL_BYTES = 16 * 1024, TAIL_LINES = 100, LONGEST_GAP = 32 << 20 };

/* The start of the last line that begins in (from, to], or NULL. */
static const char *last_line_start(const char *from, const char *to)
{
    for (; to > from; to--) {
        if (is_line_end(to[-1])) {
            return to;
        }
    }
    return NULL;
}

static const char *end_of_content(const RawRows *rows)
{
    const char *end = rows->end;
    while (end > rows->start &&
           (is_line_end(end[-1]) || is_blank(end[-1]) || end[-1] == rows->separator)) {
        end--;
    }
    return end;
}

static size_t line_at(const Chunker *chunker, const RawRows *rows, const char *at)
{
    return chunker->line + lines_count(rows->start, (size_t)(at - rows->start));
}

static bool check_quotation(const Chunker *chunker, const RawRows *rows, const Quotation *quotation,
                            Error *error)
{
    /* Doubled quotes may make a field within the limit look twice as long. */
    const bool overlong = quotation->after - quotation->first > 2 * FIELD_SIZE_LIMIT + 2;
    if (quotation->kind == QUOTATION_CLOSED ||
        (quotation->kind == QUOTATION_OPEN && !overlong && !input_ended(chunker->input))) {
        return true;
    }
    const size_t line = line_at(chunker, rows, quotation->first);
    if (overlong) {
        tokens_refuse_long_field(line, error);
        return false;
    }
    /* Decoding stops at its first fault, which may be inside quotes. */
    if (input_ended(chunker->input) &&
        !lines_check_text(rows->start, (size_t)(rows->end - rows->start), chunker->line, error)) {
        return false;
    }
    if (memmem(quotation->first, (size_t)(quotation->after - quotation->first), "\\\"", 2)) {
        return FAIL(error,
                    "line %zu has a quote after a backslash; give escape=backslash if that is how "
                    "the file writes a quote, or else double the quotes inside fields",
                    line);
    }
    if (quotation->kind == QUOTATION_OPEN || line != line_at(chunker, rows, quotation->after)) {
        return FAIL(error, "line %zu opens a quote that never closes; close it, or remove it",
                    line);
    }
    return FAIL(error,
                "line %zu has text after a closing quote; quote the whole field and double the "
                "quotes inside it, as in \"\"\"Big\"\" valve\"",
                line);
}

static RawRows rows_of(const Chunker *chunker, const Buffer *text)
{
    const FileLayout *layout = chunker->layout;
    return (RawRows){text->bytes, text->bytes + text->size, layout->hints.separator,
                     layout->merges};
}

/* Checks the quotations before `limit`, and finds the start of the row that it is in. */
static bool find_row(const Chunker *chunker, Chunk *chunk, const char *limit, const char **row,
                     Error *error)
{
    const RawRows rows = rows_of(chunker, &chunk->text);
    const char *unquoted = *row = rows.start;
    chunk->quoted = false;
    for (Quotation quotation; quotation_find(&rows, unquoted, limit, &quotation);) {
        if (!check_quotation(chunker, &rows, &quotation, error)) {
            return false;
        }
        const char *start = last_line_start(unquoted, quotation.first);
        *row = start ? start : *row;
        unquoted = quotation.after;
        chunk->quoted = true;
    }
    const char *start = last_line_start(unquoted, limit);
    *row = start ? start : *row;
    *row += start && start < rows.end && start[-1] == '\r' && *start == '\n';
    return true;
}

static const char *tail_start(const RawRows *rows, const char *end)
{
    return end - MIN(end - rows->start, TAIL_BYTES);
}

/* Where the footnotes among these last rows start; or NULL. */
static const char *find_footnotes(const Chunker *chunker, const RawRows *tail, size_t line)
{
    const FileLayout *layout = chunker->layout;
    Head head;
    Error ignored; /* parsing the rows gives it again */
    const char *found = NULL;
    if (head_split(&head, tail, line, chunker->markers, &ignored) && head.row_count > 0 &&
        head.rows[head.row_count - 1].next == tail->end) {
        if (layout->ragged) {
            head_allow_short_rows(&head);
        }
        const Shape shape = layout_shape(layout, &head);
        const size_t first = footnotes_find(&shape);
        found = first < head.row_count ? head.rows[first].start : NULL;
        free(shape.has_values);
    }
    head_free(&head);
    return found;
}

static const char *end_of_last_row(const RawRows *rows)
{
    return line_end(end_of_content(rows), rows->end);
}

static bool finish_last_chunk(Chunker *chunker, Chunk *chunk, Error *error)
{
    RawRows rows = rows_of(chunker, &chunk->text);
    RawRows tail = rows;
    tail.end = end_of_last_row(&rows);
    if (!find_row(chunker, chunk, lines_back(tail_start(&rows, tail.end), tail.end, TAIL_LINES),
                  &tail.start, error)) {
        return false;
    }
    const char *footnotes = find_footnotes(chunker, &tail, line_at(chunker, &rows, tail.start));
    if (footnotes) {
        if (!lines_check_text(rows.start, chunk->text.size, chunker->line, error)) {
            return false;
        }
        chunker->first_footnote = line_at(chunker, &rows, footnotes);
        chunker->last_footnote = line_at(chunker, &rows, tail.end);
        rows.end = footnotes;
    }
    chunk->text.size = (size_t)(end_of_last_row(&rows) - rows.start);
    const char *last_row;
    return find_row(chunker, chunk, rows.start + chunk->text.size, &last_row, error);
}

typedef struct {
    size_t fields, longest;
    size_t in_row;
} RowSize;

static void measure_field(void *text, size_t length, void *context)
{
    RowSize *size = context;
    size->in_row += text != NULL;
    size->fields = MAX(size->fields, size->in_row);
    size->longest = MAX(size->longest, length);
}

static void end_measured_row(int, void *context)
{
    ((RowSize *)context)->in_row = 0;
}

/* A row that is past a limit is refused before the rest of it is read. */
static bool check_unfinished_row(const Chunker *chunker, const Buffer *text, Error *error)
{
    RowSize size = {0};
    const TokenSink sink = {measure_field, end_measured_row, &size};
    if (!tokens_split(text->bytes, text->size, chunker->layout->hints.separator, &sink, error)) {
        return false;
    }
    if (size.longest > FIELD_SIZE_LIMIT) {
        tokens_refuse_long_field(chunker->line, error);
    } else if (size.fields > COLUMN_LIMIT) {
        tokens_refuse_wide_row(chunker->line, error);
    }
    return size.longest <= FIELD_SIZE_LIMIT && size.fields <= COLUMN_LIMIT;
}

/* Reads on until there are rows before the tail, and sets the tail aside; or to the end. */
static bool read_rows(Chunker *chunker, Chunk *chunk, Error *error)
{
    Buffer *text = &chunk->text;
    for (size_t wanted = INPUT_PIECE_SIZE; true; wanted = 2 * text->size) {
        while (text->size < wanted && !input_ended(chunker->input)) {
            if (!input_read(chunker->input, text, error)) {
                return false;
            }
        }
        if (input_ended(chunker->input)) {
            return finish_last_chunk(chunker, chunk, error);
        }
        const RawRows rows = rows_of(chunker, text);
        const char *end = end_of_content(&rows);
        const char *cut;
        if (!find_row(chunker, chunk, tail_start(&rows, end), &cut, error)) {
            return false;
        }
        if (cut > rows.start) {
            text->size = (size_t)(cut - rows.start);
            return buffer_add(&chunker->pending, cut, (size_t)(rows.end - cut), error);
        }
        if (rows.end - end > LONGEST_GAP) {
            return FAIL(error,
                        "line %zu is followed by more than the limit of 32 MiB of blank "
                        "lines; remove them",
                        line_at(chunker, &rows, end));
        }
        if (text->size > FIELD_SIZE_LIMIT && !check_unfinished_row(chunker, text, error)) {
            return false;
        }
    }
}

bool chunker_next(Chunker *chunker, Chunk *chunk, Error *error)
{
    const Buffer spare = {chunk->text.bytes, 0, chunk->text.capacity};
    chunk->text = chunker->pending;
    chunker->pending = spare;
    if (!read_rows(chunker, chunk, error)) {
        return false;
    }
    chunk->last = chunker->finished = input_ended(chunker->input);
    chunk->first_line = chunker->line;
    chunk->line_count = lines_count(chunk->text.bytes, chunk->text.size);
    chunker->line += chunk->line_count;
    return true;
}
