#include "data/read/block.h"

#include "data/read/date.h"
#include "data/read/head.h"
#include "data/read/number.h"
#include "data/read/tabs.h"
#include "data/read/tokens.h"
#include "data/read/total.h"
#include "data/read/unit.h"
#include "data/read/zone.h"

#include <math.h>
#include <stdlib.h>

/* As a mark, a digit is never met, so only whole numbers take the short ways. */
enum { WHOLE_ONLY = '0' };

typedef struct {
    /* What the common case needs comes first. */
    size_t field, width, stride;
    const char *marks; /* [field]: its decimal mark or WHOLE_ONLY if it holds numbers, else 0 */
    BlockCell *row;
    size_t empty_fields;

    RowBlock *block;
    const ReadPlan *plan;
    size_t line, row_line;
    bool after_return, overflows, failed;
    Error *error;
} Parse;

ALWAYS_INLINE BlockCell keep_text(Parse *parse, const char *text, size_t length)
{
    Buffer *pool = &parse->block->pool;
    const BlockCell cell = {.text = {(uint32_t)pool->size, (uint32_t)length}};
    if (length == 0 || parse->failed) {
        return (BlockCell){.text = {0, 0}};
    }
    parse->failed = !buffer_add(pool, text, length, parse->error);
    pool->size += !parse->failed;
    return cell;
}

static char planned_mark(const FieldPlan *plan)
{
    return (char)(plan->as == READ_NUMBER ? plan->format.decimal : 0);
}

static double read_value(Parse *parse, size_t field, const char *text, size_t length)
{
    const FieldPlan *plan = &parse->plan->fields[field];
    FieldTally *tally = &parse->block->tallies[field];
    const char mark = planned_mark(plan);
    double value = NAN;
    BareNumber bare;
    if (*plan->format.unit && !markers_match(parse->plan->markers, text)) {
        text = unit_remove(text, plan->format.unit, &bare);
        length = strlen(text);
    } else if (!mark && zone_is_assumed(text)) {
        tally->notation |= DATE_ZONE_ASSUMED;
    }
    if (length == 0 || (mark ? number_read(text, mark, &value, &tally->notation)
                             : date_read(text, plan->format.dates, &value))) {
        const bool is_marker = parse->plan->markers->words.count > 0 &&
                               missing_among_numbers(parse->plan->markers, text);
        tally->planned_mark |= parse->marks[field] == WHOLE_ONLY && strpbrk(text, ".,");
        return is_marker ? NAN : value;
    }
    if (!missing_among_numbers(parse->plan->markers, text) &&
        !markers_match(parse->plan->markers, text)) {
        unsigned notation = 0;
        if (mark && number_read(text, number_other_mark(mark), &value, &notation)) {
            if (!tally->other_mark) {
                tally->other_mark_row = (uint32_t)parse->block->rows;
            }
            tally->other_mark = true;
            if (parse->plan->mark_open) {
                return value;
            }
        }
        if (tally->invalid++ == 0) {
            tally->first_invalid_row = (uint32_t)parse->block->rows;
            tally->first_invalid_offset = keep_text(parse, text, length).text.offset;
        }
    }
    return NAN;
}

ALWAYS_INLINE void store_cell(Parse *parse, size_t field, const char *text, size_t length)
{
    const ReadAs as = parse->plan->fields[field].as;
    if (as == READ_TEXT) {
        parse->row[field * parse->stride] = keep_text(parse, text, length);
    } else if (as != READ_NOTHING) {
        parse->row[field * parse->stride].value = read_value(parse, field, text, length);
    }
}

static bool has_line_end(const char *text, size_t length)
{
    return memchr(text, '\n', length) || memchr(text, '\r', length);
}

__attribute__((noinline)) static void read_any_cell(Parse *parse, char *raw, size_t length)
{
    if (!raw && parse->plan->layout->merges) {
        return;
    }
    const size_t field = parse->field++;
    if (raw && field < parse->width && parse->marks[field]) {
        double *value = &parse->row[field * parse->stride].value;
        if (number_read_sized(raw, length, parse->marks[field], value) && !number_is_vast(*value)) {
            return;
        }
    }
    if (length > FIELD_SIZE_LIMIT && !parse->failed) {
        tokens_refuse_long_field(parse->row_line, parse->error);
        parse->failed = true;
    }
    if (raw && parse->block->chunk.quoted && has_line_end(raw, length)) {
        parse->line += lines_count(raw, length);
    }
    const char *text = !raw ? "" : token_is_trim(raw, length) ? raw : token_trim(raw, &length);
    parse->empty_fields += length == 0;
    if (field < parse->width) {
        store_cell(parse, field, text, length);
    } else {
        parse->overflows |= length > 0;
    }
}

ALWAYS_INLINE bool read_short_number(Parse *parse, const char *text, size_t length)
{
    const size_t field = parse->field;
    if (!text || field >= parse->width || !parse->marks[field] ||
        !number_read_short(text, length, parse->marks[field],
                           &parse->row[field * parse->stride].value)) {
        return false;
    }
    parse->field = field + 1;
    return true;
}

static void on_field(void *text, size_t length, void *context)
{
    if (!read_short_number(context, text, length)) {
        read_any_cell(context, text, length);
    }
}

static void on_echoed_field(void *text, size_t length, void *context)
{
    Parse *parse = context;
    CsvOut *echo = &parse->block->echo;
    const bool is_cell = text || !parse->plan->layout->merges;
    if (parse->field < parse->width && parse->marks[parse->field] != ',' &&
        read_short_number(parse, text, length)) {
        csv_out_plain(echo, text, length);
        return;
    }
    if (is_cell && parse->field < parse->width) {
        csv_out_bytes(echo, text, length);
    }
    on_field(text, length, context);
}

static void refuse_row(Parse *parse)
{
    const FileLayout *layout = parse->plan->layout;
    const size_t wanted = layout->least_width;
    char *pattern = layout->header_line
                        ? text_format("the header, on line %zu,", layout->header_line)
                        : text_format("line %zu", layout->body_line);
    error_set(parse->error, "line %zu has %zu field%s, but %s has %zu; %s", parse->row_line,
              parse->field, text_plural(parse->field), pattern, wanted,
              parse->field > wanted
                  ? "quote cells that hold the separator, or give sep= or skip="
                  : "complete or remove the line, or give ragged=fill, footer=, sep= or skip=");
    free(pattern);
    parse->failed = true;
}

static void keep_row(Parse *parse)
{
    RowBlock *block = parse->block;
    for (size_t field = parse->field; field < parse->width; field++) {
        store_cell(parse, field, "", 0);
        if (parse->plan->echo) {
            csv_out_text(&block->echo, NULL);
        }
    }
    if (parse->plan->echo) {
        block->echo_ends[block->rows] = block->echo.size;
    }
    block->lines[block->rows++] = parse->row_line;
    parse->row++;
}

static size_t fewest_fields(const FileLayout *layout)
{
    return layout->ragged ? 1 : layout->least_width;
}

static void on_line_end(int character, void *context)
{
    Parse *parse = context;
    RowBlock *block = parse->block;
    const bool ends_pair = character == '\n' && parse->after_return && parse->field == 0;
    parse->after_return = character == '\r';
    if (ends_pair) {
        return;
    }
    /* With one column, a blank line is the only way to write a missing cell. */
    const bool blank = parse->empty_fields == parse->field && parse->width > 1;
    if (!blank && !parse->failed) {
        if (parse->overflows || MAX(parse->field, 1) < fewest_fields(parse->plan->layout)) {
            refuse_row(parse);
        } else {
            keep_row(parse);
        }
    } else if (parse->plan->echo) {
        block->echo.size = block->rows ? block->echo_ends[block->rows - 1] : 0;
    }
    block->echo.in_row = false;
    parse->field = parse->empty_fields = 0;
    parse->row_line = ++parse->line;
}

static bool make_room(RowBlock *block, const ReadPlan *plan, Error *error)
{
    const FileLayout *layout = plan->layout;
    const Chunk *chunk = &block->chunk;
    if (chunk->text.size > INT32_MAX) {
        return FAIL(error, "line %zu is longer than the limit of 2 GiB; check how its lines end",
                    chunk->first_line);
    }
    /* One more for a last row with no line end, and one for a row that is then dropped. An odd
     * stride spreads the fields over the cache. */
    block->stride = (MIN(chunk->line_count, chunk->text.size / fewest_fields(layout)) + 2) | 1;
    block->rows = block->pool.size = block->echo.size = 0;
    if (!mem_reserve(&block->cells, &block->cell_capacity, block->stride * layout->width,
                     sizeof *block->cells, error) ||
        !mem_reserve(&block->lines, &block->line_capacity, block->stride, sizeof(size_t), error) ||
        !mem_reserve(&block->tallies, &block->tally_capacity, layout->width, sizeof(FieldTally),
                     error) ||
        !mem_reserve(&block->echo_ends, &block->echo_capacity, plan->echo ? block->stride : 0,
                     sizeof(size_t), error)) {
        return false;
    }
    memset(block->tallies, 0, layout->width * sizeof *block->tallies);
    return buffer_add(&block->pool, "", 1, error); /* the text of every empty cell */
}

static bool parse_rows(RowBlock *block, const ReadPlan *plan, Error *error)
{
    const FileLayout *layout = plan->layout;
    const Buffer *text = &block->chunk.text;
    if (!make_room(block, plan, error)) {
        return false;
    }
    char *marks = mem_small(layout->width, 1);
    for (size_t f = 0; f < layout->width; f++) {
        const char mark = planned_mark(&plan->fields[f]);
        marks[f] = (char)(mark && plan->mark_open ? WHOLE_ONLY : mark);
    }
    Parse parse = {.width = layout->width,
                   .stride = block->stride,
                   .marks = marks,
                   .row = block->cells,
                   .block = block,
                   .plan = plan,
                   .line = block->chunk.first_line,
                   .row_line = block->chunk.first_line,
                   .error = error};
    const TokenSink sink = {plan->echo ? on_echoed_field : on_field, on_line_end, &parse};
    const bool ok = tokens_split(text->bytes, text->size, layout->hints.separator, &sink, error) &&
                    !parse.failed;
    for (size_t f = 0; ok && plan->markers->value_count > 0 && f < layout->width; f++) {
        if (marks[f]) {
            markers_apply(plan->markers, &block_field(block, f)->value, block->rows);
        }
    }
    free(marks);
    return ok && (!block->echo.out_of_memory || FAIL(error, "out of memory for the rows to write"));
}

bool block_parse(RowBlock *block, const ReadPlan *plan, Error *error)
{
    const FileLayout *layout = plan->layout;
    const char separator = layout->hints.separator;
    Buffer *text = &block->chunk.text;
    block->repeats = repeats_blank_out(&block->chunk, layout);
    if (separator == SEPARATOR_BLANKS) {
        tabs_to_spaces(text->bytes, text->size);
    }
    block->total_line = block->doubled_tabs_line = 0;
    if (!lines_check_text(text->bytes, text->size, block->chunk.first_line, error) ||
        (block->chunk.last && !total_remove(&block->chunk, layout, &block->total_line, error))) {
        return false;
    }
    Error fault;
    if (parse_rows(block, plan, &fault)) {
        return true;
    }
    /* Sought only now, so that sound files pay nothing for it. */
    if (separator == '\t' && !layout->ragged) {
        block->doubled_tabs_line = tabs_undouble(&block->chunk, layout->least_width);
    }
    if (block->doubled_tabs_line) {
        return parse_rows(block, plan, error);
    }
    *error = fault;
    return false;
}

void block_free(RowBlock *block)
{
    free(block->chunk.text.bytes);
    free(block->cells);
    free(block->lines);
    free(block->tallies);
    free(block->pool.bytes);
    free(block->echo_ends);
    csv_out_free(&block->echo);
}
