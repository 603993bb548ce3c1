#include "data/read/chunk.h"

#include "data/read/lines.h"
#include "data/read/tokens.h"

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
    if (quotation->kind == QUOTATION_OPEN || line != line_at(chunker, rows, quotation->after)) {
        return FAIL(error, "line %zu opens a quote that never closes; close it, or remove it",
                    line);
    }
    return FAIL(error,
                "line %zu has text after a closing quote; quote the whole field and double the "
                "quotes inside it, as in \"\"\"Big\"\" valve\"",
                line);
}

/* Finds where the last row that is not blank starts. Holding that row back means that the last
 * chunk always has it. */
static bool find_cut(const Chunker *chunker, Chunk *chunk, size_t *cut, Error *error)
{
    const RawRows rows = {chunk->text.bytes, chunk->text.bytes + chunk->text.size,
                          chunker->separator};
    const char *end = end_of_content(&rows);
    const char *row = rows.start;
    const char *unquoted = rows.start;
    chunk->quoted = false;
    for (Quotation quotation; quotation_find(&rows, unquoted, end, &quotation);) {
        if (!check_quotation(chunker, &rows, &quotation, error)) {
            return false;
        }
        const char *start = last_line_start(unquoted, quotation.first);
        row = start ? start : row;
        unquoted = quotation.after;
        chunk->quoted = true;
    }
    const char *start = last_line_start(unquoted, end);
    *cut = (size_t)((input_ended(chunker->input) ? end : start ? start : row) - rows.start);
    return true;
}

typedef struct {
    size_t fields, longest;
} RowSize;

static void measure_field(void *text, size_t length, void *context)
{
    RowSize *size = context;
    size->fields += text != NULL;
    size->longest = MAX(size->longest, length);
}

/* A row that is past a limit is refused before the rest of it is read. */
static bool check_unfinished_row(const Chunker *chunker, const Buffer *text, Error *error)
{
    RowSize size = {0};
    const TokenSink sink = {.on_field = measure_field, .context = &size};
    if (!tokens_split(text->bytes, text->size, chunker->separator, &sink, error)) {
        return false;
    }
    if (size.longest > FIELD_SIZE_LIMIT) {
        tokens_refuse_long_field(chunker->line, error);
    } else if (size.fields > COLUMN_LIMIT) {
        tokens_refuse_wide_row(chunker->line, error);
    }
    return size.longest <= FIELD_SIZE_LIMIT && size.fields <= COLUMN_LIMIT;
}

bool chunker_next(Chunker *chunker, Chunk *chunk, Error *error)
{
    const Buffer spare = {chunk->text.bytes, 0, chunk->text.capacity};
    Buffer *text = &chunk->text;
    *text = chunker->pending;
    chunker->pending = spare;

    size_t cut = 0;
    for (size_t wanted = INPUT_PIECE_SIZE; true; wanted = 2 * text->size) {
        while (text->size < wanted && !input_ended(chunker->input)) {
            if (!input_read(chunker->input, text, error)) {
                return false;
            }
        }
        if (!find_cut(chunker, chunk, &cut, error)) {
            return false;
        }
        if (cut > 0 || input_ended(chunker->input)) {
            break;
        }
        if (text->size > FIELD_SIZE_LIMIT && !check_unfinished_row(chunker, text, error)) {
            return false;
        }
    }
    chunk->last = chunker->finished = input_ended(chunker->input);
    if (chunk->last) {
        cut = (size_t)(line_end(text->bytes + cut, text->bytes + text->size) - text->bytes);
    } else if (!buffer_add(&chunker->pending, text->bytes + cut, text->size - cut, error)) {
        return false;
    }
    text->size = cut;
    chunk->first_line = chunker->line;
    chunk->line_count = lines_count(text->bytes, cut);
    chunker->line += chunk->line_count;
    return true;
}
