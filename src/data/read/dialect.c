#include "data/read/dialect.h"

#include "data/read/origin.h"

#include <ctype.h>

/* In order of preference: a comma is the likeliest to be part of a cell. */
static const struct {
    char separator;
    const char *name;
} separators[] = {{'\t', "tab"},  {';', "semicolon"},           {'|', "bar"},
                  {',', "comma"}, {SEPARATOR_BLANKS, "blanks"}, {SEPARATOR_NONE, "none"}};

const char *separator_name(char separator)
{
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (separators[i].separator == separator) {
            return separators[i].name;
        }
    }
    return NULL;
}

bool separator_parse(const char *text, char *separator, Error *error)
{
    const char *name = text_equal(text, "\\t")     ? "tab"
                       : text_equal(text, "space") ? "blanks"
                       : text_equal(text, "pipe")  ? "bar"
                                                   : text;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (text_equal(name, separators[i].name)) {
            *separator = separators[i].separator;
            return true;
        }
    }
    const unsigned char c = (unsigned char)text[0];
    if (!c || text[1] || c > 127 || isalnum(c) || c == '"' || is_line_end(text[0])) {
        return FAIL(error,
                    "'%s' cannot separate fields; give sep= one punctuation mark, or comma, "
                    "semicolon, tab, bar, blanks or none",
                    text);
    }
    *separator = text[0];
    return true;
}

static size_t rows_that_fit(const Head *head, size_t width)
{
    size_t count = 0;
    for (size_t row = 0; row < head->row_count; row++) {
        count += head_row_fits(&head->rows[row], width);
    }
    return count;
}

/* The last rows are lone cells, set apart by a blank line. */
static bool ends_in_notes(const Head *head)
{
    for (size_t row = head->row_count; row-- > 0 && head->rows[row].count == 1;) {
        if (head->rows[row].after_blank) {
            return true;
        }
    }
    return false;
}

size_t dialect_width(const Head *head)
{
    size_t best = 1;
    size_t most = 0;
    for (size_t row = 0; row < head->row_count; row++) {
        const size_t width = head->rows[row].reach;
        const size_t count = width > 1 && width != best ? rows_that_fit(head, width) : 0;
        if (count > most || (count == most && count > 0 && width > best)) {
            best = width;
            most = count;
        }
    }
    /* Lone cells above a table are titles; if they go on to the end, they are the table. */
    const bool lone_to_the_end = most > 0 && head->rows[head->row_count - 1].count == 1;
    return lone_to_the_end && 2 * most < head->row_count && !(most > 2 && ends_in_notes(head))
               ? 1
               : best;
}

typedef struct {
    size_t width;
    double steady; /* the share of rows that have that width */
    double values; /* the share of cells that are numbers or dates */
    size_t lone;   /* rows that it does not split */
} DialectScore;

static DialectScore merit_of(const Head *head)
{
    size_t values = 0;
    size_t filled = 0;
    for (size_t i = 0; i < head->cell_count; i++) {
        values += head->cells[i].kind == CELL_VALUE;
        filled += head->cells[i].kind != CELL_EMPTY;
    }
    size_t lone = 0;
    for (size_t row = 0; row < head->row_count; row++) {
        lone += head->rows[row].count <= 1;
    }
    const size_t width = dialect_width(head);
    return (DialectScore){width,
                          (double)rows_that_fit(head, width) / (double)MAX(head->row_count, 1),
                          (double)values / (double)MAX(filled, 1), lone};
}

/* Most prose holds blanks, so they separate only where that uncovers values. */
static bool blanks_are_better(const DialectScore *blanks, const DialectScore *rival)
{
    if (rival->width == 1) {
        return blanks->steady >= 0.5 &&
               (blanks->values > 0 || (blanks->steady == 1 && blanks->width > 2));
    }
    if (blanks->values <= rival->values) {
        /* Cutting decimal commas in two gives values too, but leaves the header in one piece. */
        return blanks->values > 0 && blanks->steady > rival->steady && blanks->lone < rival->lone;
    }
    return blanks->steady > rival->steady ||
           (blanks->steady == rival->steady && rival->values == 0);
}

static bool is_better(const Head *head, const DialectScore *merit, const DialectScore *rival)
{
    if (merit->width == 1) {
        return false;
    }
    if (head->separator == SEPARATOR_BLANKS) {
        return blanks_are_better(merit, rival);
    }
    return rival->width == 1 || merit->steady > rival->steady ||
           (merit->steady == rival->steady && rival->values == 0 && merit->values > 0);
}

/* One name above cells such as 1,5 or 31 Jan 2024, which a separator would cut in two. */
static bool is_one_column(const Head *whole)
{
    for (size_t row = 1; row < whole->row_count; row++) {
        if (whole->rows[row].broken || head_kind(whole, row, 0) == CELL_WORD) {
            return false;
        }
    }
    return whole->row_count > 1;
}

/* Blanks tear a column of names apart more often than they hold a table under a one-word title. */
static bool tears_words(const Head *head, const DialectScore *merit)
{
    if (head->separator != SEPARATOR_BLANKS || merit->values >= 0.6) {
        return false;
    }
    const bool titled = head->row_count > 1 && head->rows[1].after_blank;
    return !titled && (head->rows[0].count == 1 || (merit->steady < 0.9 && merit->width < 3));
}

typedef struct {
    const RawRows *text;
    size_t first_line;
    const Markers *markers;
} HeadSource;

static bool split_by(Head *head, const HeadSource *source, char separator, Error *error)
{
    const RawRows rows = {source->text->start, source->text->end, .separator = separator};
    return head_split(head, &rows, source->first_line, source->markers, error);
}

/* A wrong separator may well give fields past the limits, so its error counts only if no other
 * separator works. */
static bool split_by_best(Head *head, const HeadSource *source, Error *error)
{
    const size_t size = (size_t)(source->text->end - source->text->start);
    Error refusal = {0};
    DialectScore best = {.width = 1};
    for (size_t i = 0; separators[i].separator != SEPARATOR_NONE; i++) {
        const char separator = separators[i].separator;
        Head candidate = {0};
        if (memchr(source->text->start, separator, size) &&
            split_by(&candidate, source, separator, &refusal)) {
            const DialectScore merit = merit_of(&candidate);
            if (is_better(&candidate, &merit, &best) && !tears_words(&candidate, &merit)) {
                head_swap(head, &candidate);
                best = merit;
            }
        }
        head_free(&candidate);
    }
    if (best.width == 1 && refusal.kind != ERROR_NONE) {
        *error = refusal;
        return false;
    }
    return true;
}

/* Tabs are doubled to line columns up. A row that is merely short is no sign of that. */
static void try_merging_tabs(Head *head, const HeadSource *source)
{
    const RawRows rows = {source->text->start, source->text->end, '\t', .merges = true};
    const DialectScore plain = merit_of(head);
    Head merged = {0};
    Error ignored;
    if (plain.steady < 1 &&
        head_split(&merged, &rows, source->first_line, source->markers, &ignored)) {
        const DialectScore merit = merit_of(&merged);
        if (merit.width > 1 && merit.steady > plain.steady && merit.steady >= 0.9) {
            head_swap(head, &merged);
        }
    }
    head_free(&merged);
}

bool dialect_split_head(Head *head, const RawRows *text, size_t first_line, const Markers *markers,
                        bool ragged, Error *error)
{
    const HeadSource source = {text, first_line, markers};
    *head = (Head){0};
    if (text->separator != SEPARATOR_DETECT) {
        return split_by(head, &source, text->separator, error);
    }
    if (!split_by_best(head, &source, error)) {
        return false;
    }
    if (head->row_count == 0) {
        return split_by(head, &source, ',', error);
    }
    if (head->separator == '\t' && !ragged) {
        try_merging_tabs(head, &source);
    }
    Head whole = {0};
    Error ignored = {0};
    if (head->rows[0].count == 1 && split_by(&whole, &source, SEPARATOR_NONE, &ignored) &&
        is_one_column(&whole)) {
        head_swap(head, &whole);
    }
    head_free(&whole);
    return true;
}
