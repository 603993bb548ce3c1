#include "data/read/layout.h"

#include "data/read/dialect.h"
#include "data/read/dictionary.h"
#include "data/read/footnotes.h"
#include "data/read/header.h"
#include "data/read/subheader.h"
#include "data/read/tokens.h"
#include "data/read/total.h"

#include <stdlib.h>
#include <strings.h>

enum { HEADER_TRIES = 4, MOST_LINES_SOUGHT = 1000 };

/* What is left of the text once the lines that are plainly not rows have been passed. */
typedef struct {
    RawRows rest;
    size_t line;
    size_t first_skipped, last_skipped; /* lines; 0 for none */
    const char *last_comment;
} LineCursor;

static void pass_line(LineCursor *cursor)
{
    cursor->rest.start = line_next(cursor->rest.start, cursor->rest.end);
    cursor->line++;
}

static void mark_skipped(LineCursor *cursor, size_t line)
{
    cursor->first_skipped = cursor->first_skipped ? cursor->first_skipped : line;
    cursor->last_skipped = line;
}

/* Excel's sep=; line. */
static void take_separator_line(LineCursor *cursor)
{
    RawRows *rest = &cursor->rest;
    const size_t length = (size_t)(line_end(rest->start, rest->end) - rest->start);
    const size_t quoted = length == 7 && rest->start[0] == '"';
    if (length >= 5 && strncasecmp(rest->start + quoted, "sep=", 4) == 0) {
        if (rest->separator == SEPARATOR_DETECT) {
            rest->separator = rest->start[quoted + 4];
        }
        pass_line(cursor);
    }
}

/* Comments are passed unsplit, as there may be many, with any punctuation in them. The last stays
 * for a closer look: it may be a header, or a row such as #ff0000,red. */
static void pass_comments(LineCursor *cursor)
{
    LineCursor ahead = *cursor;
    const RawRows *rest = &ahead.rest;
    LineCursor at_last = ahead;
    while (rest->start < rest->end && (*rest->start == '#' || is_line_end(*rest->start))) {
        if (*rest->start == '#') {
            at_last = ahead;
            at_last.last_comment = rest->start;
            mark_skipped(&ahead, ahead.line);
            if (rest->start + 1 < rest->end && !strchr("# \t\r\n", rest->start[1])) {
                break;
            }
        }
        pass_line(&ahead);
    }
    *cursor = at_last;
}

static bool split_head(Head *head, HeaderPlace *place, const LineCursor *cursor,
                       const ReadOptions *options, const Markers *markers, const Strings *expected,
                       Error *error)
{
    if (!dialect_split_head(head, &cursor->rest, cursor->line, markers, options->ragged, error)) {
        return false;
    }
    if (head->row_count == 0) {
        return FAIL(error, "there are no rows in it; check the file%s",
                    options->has_skip ? ", and skip=" : "");
    }
    if (options->ragged) {
        head_allow_short_rows(head);
    }
    const Shape shape = shape_of(head, dialect_width(head));
    head->row_count = footnotes_find(&shape);
    free(shape.has_values);
    *place = header_find(head, options, expected);
    return true;
}

/* The table below the last comment, unless that lacks a header and the comment can be it. */
static bool find_table(Head *head, HeaderPlace *place, LineCursor *cursor,
                       const ReadOptions *options, const Markers *markers, const Strings *expected,
                       Error *error)
{
    const char *comment = cursor->last_comment;
    if (!comment || comment + 1 == cursor->rest.end || !strchr("# \t\r\n", comment[1])) {
        return split_head(head, place, cursor, options, markers, expected, error);
    }
    LineCursor inside = *cursor;
    mark_skipped(cursor, cursor->line);
    pass_line(cursor);
    if (!split_head(head, place, cursor, options, markers, expected, error)) {
        return false;
    }
    if (place->names != NO_ROW && options->header == HEADER_DETECT) {
        return true;
    }
    /* "# x,y" as NumPy writes it, or else a first column called "#". */
    const size_t starts[] = {comment[1] == ' ' ? 2 : 0, 0};
    inside.rest.separator = head->separator;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        Head other = {0};
        HeaderPlace found;
        inside.rest.start = comment + starts[i];
        Error ignored;
        if (split_head(&other, &found, &inside, options, markers, expected, &ignored) &&
            found.names == 0 && found.width == place->width && !found.row_names &&
            other.rows[0].line == inside.line) {
            head_free(head);
            *head = other;
            *place = found;
            *cursor = inside;
            break;
        }
        head_free(&other);
    }
    return true;
}

static bool line_mentions(const RawRows *rest, const char *name)
{
    char *line =
        mem_substring(rest->start, (size_t)(line_end(rest->start, rest->end) - rest->start));
    const bool found = strcasestr(line, name) != NULL;
    free(line);
    return found;
}

/* Titles that outnumber the rows can hide the separator, but not a header whose names are known. */
static void seek_expected(Head *head, HeaderPlace *place, LineCursor *cursor,
                          const ReadOptions *options, const Markers *markers,
                          const Strings *expected)
{
    LineCursor below = *cursor;
    for (size_t tries = 0;
         !place->names_expected && tries < HEADER_TRIES && below.line < MOST_LINES_SOUGHT;) {
        if (below.rest.start < below.rest.end && !is_line_end(*below.rest.start)) {
            mark_skipped(&below, below.line);
        }
        pass_line(&below);
        if (!line_mentions(&below.rest, expected->items[0])) {
            continue;
        }
        Head other = {0};
        HeaderPlace found;
        Error ignored;
        if (split_head(&other, &found, &below, options, markers, expected, &ignored) &&
            found.names_expected) {
            head_swap(head, &other);
            *place = found;
            *cursor = below;
        }
        head_free(&other);
        tries++;
    }
}

static void measure_width(FileLayout *layout, const Head *head, const HeaderPlace *place)
{
    const HeadRow *first = &head->rows[place->first];
    const HeadRow *last = &head->rows[head->row_count - 1];
    layout->least_width = place->width;
    layout->width = MAX(place->width, MIN(first->count, last->count));
    if (place->names != NO_ROW) {
        layout->least_width = MAX(layout->least_width, first->reach);
    }
    layout->ragged = first->ragged;
    layout->merges = head->merges;
}

/* On one line, and in the normal form that a keyboard gives. */
static char *tidy_name(const char *text)
{
    char *name = spelling_normal(text);
    char *out = name;
    for (const char *at = name; *at; at++) {
        if (!is_line_end(*at) && *at != '\t') {
            *out++ = *at;
        } else if (out > name && out[-1] != ' ') {
            *out++ = ' ';
        }
    }
    *out = '\0';
    return name;
}

/* The names as written are reserved first, so that none is taken by a made-up one. */
static bool make_names_distinct(FileLayout *layout, Error *error)
{
    Dictionary taken = {0};
    int32_t *codes = mem_small(layout->width, sizeof *codes);
    size_t *uses = mem_small(layout->width, sizeof *uses);
    bool ok = true;
    for (size_t f = 0; ok && f < layout->width; f++) {
        const char *name = layout->fields[f].name;
        ok = dictionary_add(&taken, name, strlen(name), 0, &codes[f], error);
    }
    size_t renamed = 0;
    for (size_t f = 0; ok && f < layout->width; f++) {
        LayoutField *field = &layout->fields[f];
        if (*field->name && uses[codes[f]]++ == 0) {
            continue;
        }
        char *stem = *field->name ? mem_string(field->name) : text_format("c%zu", f + 1);
        size_t own_count = 1;
        size_t *count = *field->name ? &uses[codes[f]] : &own_count;
        char *name = mem_string(stem);
        for (; dictionary_find(&taken, name, strlen(name)) >= 0; ++*count) {
            free(name);
            name = text_format("%s.%zu", stem, *count - (*field->name != '\0'));
        }
        if (*field->name && --*count > 0 && renamed++ < 3) {
            strings_add(&layout->notes, "a column name repeats: column %zu is now '%s'", f + 1,
                        name);
        }
        int32_t code;
        ok = dictionary_add(&taken, name, strlen(name), 0, &code, error);
        free(field->name);
        free(stem);
        field->name = name;
    }
    free(uses);
    free(codes);
    dictionary_free(&taken);
    return ok;
}

static bool name_fields(FileLayout *layout, const Head *head, const HeaderPlace *place,
                        Error *error)
{
    layout->fields = mem_small(layout->width, sizeof *layout->fields);
    for (size_t f = 0; f < layout->width; f++) {
        const bool has_name = place->names != NO_ROW && f >= place->row_names;
        LayoutField *field = &layout->fields[f];
        field->name = tidy_name(!has_name ? ""
                                : place->upper != NO_ROW
                                    ? subheader_name(head, place->upper, place->names, f)
                                    : head_text(head, place->names, f - place->row_names));
        field->unnamed = place->names != NO_ROW && !*field->name;
    }
    return make_names_distinct(layout, error);
}

static void weigh_first_rows(FileLayout *layout, const Head *head, size_t body,
                             const Markers *markers)
{
    for (size_t row = body; row < head->row_count; row++) {
        RowLabel label = LABEL_NOT_YET;
        for (size_t f = 0; label == LABEL_NOT_YET && f < layout->width; f++) {
            label = total_label(head_text(head, row, f));
        }
        const bool total = label == LABEL_TOTAL;
        if (total && row + 1 == head->row_count) {
            break;
        }
        layout->total_is_data = layout->total_is_data || total;
        for (size_t f = 0; f < layout->width; f++) {
            evidence_add_measure(&layout->fields[f].head, markers, head_text(head, row, f));
        }
    }
    long commas_ahead = 0;
    bool lists = false;
    for (size_t f = 0; f < layout->width; f++) {
        const Evidence *seen = &layout->fields[f].head;
        const char mark = (char)(seen->with_unit > 0 ? 0 : evidence_mark(seen));
        const bool doubted = mark == ',' && evidence_may_be_choices(seen) && head->separator != ';';
        lists = lists || doubted;
        commas_ahead += doubted ? 0 : (mark == ',') - (mark == '.');
    }
    layout->hints.proven = (char)(commas_ahead < 0 ? '.' : commas_ahead > 0 || lists ? ',' : 0);
}

/* A header of one name, or of numbers alone, could come again as data. */
static char *spell_header(const Head *head, size_t names)
{
    const HeadRow *row = &head->rows[names];
    bool has_word = false;
    for (size_t field = 0; field < row->count; field++) {
        has_word = has_word || head_kind(head, names, field) == CELL_WORD;
    }
    const char *end = row->next;
    while (end > row->start && is_line_end(end[-1])) {
        end--;
    }
    return has_word && row->count > 1 ? mem_substring(row->start, (size_t)(end - row->start))
                                      : NULL;
}

static void note_decisions(FileLayout *layout, const Head *head, const HeaderPlace *place,
                           const LineCursor *cursor, const ReadOptions *options)
{
    Strings *notes = &layout->notes;
    if (cursor->first_skipped) {
        strings_add(notes, "skipped %s, above the table; skip= says where it starts",
                    lines_named(cursor->first_skipped, cursor->last_skipped).chars);
    }
    if (place->upper != NO_ROW) {
        strings_add(
            notes, "took the names from %s",
            lines_named(head->rows[place->upper].line, head->rows[place->upper + 1].line).chars);
    }
    const size_t below = place->upper != NO_ROW ? place->upper + 2 : place->first + 1;
    if (below < place->body) {
        const char *sample = head_text(head, below, 1);
        const bool describes = below + 1 < place->body || !place->units;
        strings_add(notes, "skipped %s, %s",
                    lines_named(head->rows[below].line, head->rows[place->body - 1].line).chars,
                    describes              ? "more of the header"
                    : strstr(sample, "--") ? "which underlines the names"
                                           : "which gives units");
    }
    if (head->merges && head->separator == '\t') {
        strings_add(notes, "took each run of tabs as one; sep=tab keeps empty cells");
    }
    const size_t line = head->rows[place->first].line;
    if (place->names == NO_ROW && options->header == HEADER_DETECT) {
        strings_add(notes,
                    "line %zu looks like data, so the columns are c1, c2...; "
                    "header=yes takes it as their names",
                    line);
    }
    if (place->names_doubtful) {
        strings_add(notes,
                    "took line %zu as the names, though most are numbers; "
                    "header=no reads it as data",
                    line);
    }
    if (place->row_names) {
        strings_add(notes, "the header is one name short, so the first column holds row names");
    }
}

bool layout_detect(FileLayout *layout, const char *text, size_t size, const ReadOptions *options,
                   const Markers *markers, const Strings *expected, Error *error)
{
    *layout = (FileLayout){0};
    LineCursor cursor = {.rest = {text, text + size, .separator = options->separator}, .line = 1};
    if (size >= 3 && memcmp(text, "\ufeff", 3) == 0) {
        cursor.rest.start += 3;
    }
    take_separator_line(&cursor);
    while (cursor.line <= options->skip && cursor.rest.start < cursor.rest.end) {
        pass_line(&cursor);
    }
    if (!options->has_skip) {
        pass_comments(&cursor);
    }
    Head head = {0};
    HeaderPlace place;
    bool ok = find_table(&head, &place, &cursor, options, markers, expected, error);
    if (ok && expected && expected->count > 0 && !options->has_skip) {
        seek_expected(&head, &place, &cursor, options, markers, expected);
    }
    if (ok && head.rows[place.first].broken) {
        /* The reader's own check of the quotes then says what is wrong with it. */
        place = (HeaderPlace){place.first, NO_ROW, NO_ROW, place.first, .width = 1};
    }
    if (ok) {
        for (size_t row = 0; row < place.first; row++) {
            mark_skipped(&cursor, head.rows[row].line);
        }
        const HeadRow *above = &head.rows[place.body - (place.names != NO_ROW)];
        const char *body = place.names != NO_ROW ? above->next : above->start;
        layout->body_offset = (size_t)(body - text);
        layout->body_line = above->line + lines_count(above->start, (size_t)(body - above->start));
        layout->header_line = place.names != NO_ROW ? head.rows[place.names].line : 0;
        layout->header_text = place.names != NO_ROW ? spell_header(&head, place.names) : NULL;
        layout->hints = (MarkHints){.given = options->decimal, .separator = head.separator};
        measure_width(layout, &head, &place);
        note_decisions(layout, &head, &place, &cursor, options);
        ok = name_fields(layout, &head, &place, error);
        weigh_first_rows(layout, &head, place.body, markers);
    }
    if (ok && layout->least_width > COLUMN_LIMIT) {
        tokens_refuse_wide_row(head.rows[place.first].line, error);
        ok = false;
    }
    head_free(&head);
    return ok;
}

void layout_drop_padding(FileLayout *layout)
{
    while (layout->width > layout->least_width &&
           layout->fields[layout->width - 1].head.cells == 0) {
        free(layout->fields[--layout->width].name);
    }
}

Shape layout_shape(const FileLayout *layout, const Head *head)
{
    const size_t width = layout->ragged ? layout->width : layout->least_width;
    Shape shape = {.head = head, .width = width, .has_values = mem_small(width, sizeof(bool))};
    for (size_t f = 0; f < width; f++) {
        const Evidence *seen = &layout->fields[f].head;
        shape.has_values[f] = 2 * (seen->words + seen->with_unit) < seen->cells;
        shape.value_columns += shape.has_values[f];
    }
    return shape;
}

void layout_free(FileLayout *layout)
{
    for (size_t f = 0; layout->fields && f < layout->width; f++) {
        free(layout->fields[f].name);
    }
    free(layout->fields);
    free(layout->header_text);
    strings_free(&layout->notes);
    *layout = (FileLayout){0};
}
