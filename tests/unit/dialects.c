/* Random tables, written in random dialects, read back the same on any number of threads. */
#include "support/session.h"

#include "base/random.h"
#include "base/tasks.h"
#include "data/calendar.h"
#include "data/read/load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 6 };

typedef struct {
    char separator, mark;
    const char *line_end; /* NULL for a mixture */
    bool quote_all, trailing_separator, blank_rows, title, byte_order_mark, day_first, total;
} Dialect;

typedef struct {
    size_t rows, width;
    ColumnType types[MOST_COLUMNS];
    uint64_t seed;
} FileDesign;

static const char *const words[] = {"oak",       "red elm",     "a,b",    "c;d",
                                    "e|f",       "g\th",        "5\" x",  "\"q\"",
                                    "two\nrows", "r\r\n,\"\ns", "Zürich", "北京"};

static bool chance(Rng *rng, uint32_t one_in)
{
    return rng_below(rng, one_in) == 0;
}

/* A number, a date or the position of a word; NaN if missing. The first rows settle the formats,
 * and no row is wholly missing. */
static double cell_of(const FileDesign *design, size_t row, size_t c)
{
    Rng rng = {seed_derive(seed_derive(design->seed, row), c)};
    if (row > 1 && c > 0 && chance(&rng, 10)) {
        return NAN;
    }
    if (design->types[c] == COLUMN_DATE) {
        return row == 0 ? 19753 : (double)rng_below(&rng, 30000);
    }
    if (design->types[c] == COLUMN_CATEGORY) {
        return rng_below(&rng, COUNT_OF(words));
    }
    const double value = rng_normal(&rng) * pow(10, (int)rng_below(&rng, 12) - 4);
    return row == 0 ? 0.25 : chance(&rng, 2) ? value : round(value * 100) / 100;
}

static void write_field(Text *file, const Dialect *dialect, const char *text, bool first)
{
    if (!first) {
        text_add_bytes(file, &dialect->separator, 1);
    }
    const bool blanks = dialect->separator == ' ' && (!*text || strchr(text, '\t'));
    if (!dialect->quote_all && !blanks && *text != '"' && !strchr(text, dialect->separator) &&
        !strpbrk(text, "\r\n")) {
        text_add(file, "%s", text);
        return;
    }
    text_add(file, "\"");
    for (; *text; text++) {
        text_add_bytes(file, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    }
    text_add(file, "\"");
}

static void end_row(Text *file, const Dialect *dialect, Rng *rng)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    if (dialect->trailing_separator) {
        text_add_bytes(file, &dialect->separator, 1);
    }
    do {
        text_add(file, "%s", dialect->line_end ? dialect->line_end : ends[rng_below(rng, 3)]);
    } while (dialect->blank_rows && chance(rng, 8));
}

static NumberText spell(const Dialect *dialect, ColumnType type, double value)
{
    NumberText text = {{0}};
    if (isnan(value)) {
        return dialect->quote_all ? text : (NumberText){"N/A"};
    }
    if (type == COLUMN_CATEGORY) {
        snprintf(text.chars, sizeof text.chars, "%s", words[(size_t)value]);
    } else if (type == COLUMN_DATE) {
        const CivilDate date = calendar_date((long)value);
        snprintf(text.chars, sizeof text.chars, "%d/%d/%d",
                 dialect->day_first ? date.day : date.month,
                 dialect->day_first ? date.month : date.day, date.year);
    } else {
        text = number_exact(value);
        char *point = strchr(text.chars, '.');
        if (point) {
            *point = dialect->mark;
        }
    }
    return text;
}

static char *write_table(const FileDesign *design, Rng *rng)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r", NULL};
    Dialect dialect = {.separator = ",;\t| "[rng_below(rng, 5)]};
    dialect.mark = chance(rng, 3) ? ',' : '.';
    dialect.line_end = line_ends[rng_below(rng, 4)];
    bool *const switches[] = {&dialect.quote_all, &dialect.trailing_separator, &dialect.blank_rows,
                              &dialect.title,     &dialect.byte_order_mark,    &dialect.day_first,
                              &dialect.total};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        *switches[i] = chance(rng, 3);
    }
    Text file = {0};
    text_add(&file, "%s%s", dialect.byte_order_mark ? "\ufeff" : "",
             dialect.title ? "Export\n\n" : "");
    for (size_t c = 0; c < design->width; c++) {
        write_field(&file, &dialect, (char[]){'v', (char)('a' + c), '\0'}, c == 0);
    }
    end_row(&file, &dialect, rng);
    for (size_t row = 0; row < design->rows; row++) {
        for (size_t c = 0; c < design->width; c++) {
            const NumberText text = spell(&dialect, design->types[c], cell_of(design, row, c));
            write_field(&file, &dialect, text.chars, c == 0);
        }
        end_row(&file, &dialect, rng);
    }
    for (size_t c = 0; dialect.total && c < design->width; c++) {
        write_field(&file, &dialect, c ? "1" : "Total", c == 0);
    }
    return text_take(&file);
}

static bool matches(const FileDesign *design, const Table *table)
{
    if (table->rows != design->rows || table->column_count != design->width) {
        return false;
    }
    for (size_t c = 0; c < design->width; c++) {
        const Column *column = table->columns[c];
        if (column->name[1] != (char)('a' + c) ||
            (column->values ? column->type : COLUMN_CATEGORY) != design->types[c]) {
            return false;
        }
        for (size_t row = 0; row < design->rows; row++) {
            const double value = cell_of(design, row, c);
            if (isnan(value) || column_is_missing(column, row)) {
                if (!isnan(value) || !column_is_missing(column, row)) {
                    return false;
                }
            } else if (column->values ? column->values[row] != value
                                      : !text_equal(column->levels[column->codes[row]],
                                                    words[(size_t)value])) {
                return false;
            }
        }
    }
    return true;
}

static Table *read_file(const char *path, Job *job, Error *error)
{
    Origin *origin = origin_new(path, &(ReadOptions){0});
    LoadSummary account;
    Table *table = load_table(origin, &account, job, error);
    load_summary_free(&account);
    origin_release(origin);
    return table;
}

static void check_round_trip(Session *session, uint64_t seed, size_t rows, size_t threads)
{
    Rng rng = {seed};
    FileDesign design = {
        .rows = rows, .width = 2 + rng_below(&rng, MOST_COLUMNS - 1), .seed = seed};
    for (size_t c = 0; c < design.width; c++) {
        design.types[c] = (ColumnType)rng_below(&rng, 3);
    }
    design.types[rng_below(&rng, (uint32_t)design.width)] = COLUMN_NUMBER;
    char *contents = write_table(&design, &rng);
    Job job = {.runner = runner_new(threads)};
    Error error = {0};
    Table *table = read_file(session_file(session, "t.csv", contents), &job, &error);
    if (!table || !matches(&design, table)) {
        fail_msg("seed %d: %s\n%.600s", (int)seed, error.message, contents);
    }
    table_release(table);
    runner_free(job.runner);
    free(contents);
}

static void small_tables_read_back(void **state)
{
    (void)state;
    Session *session = session_new();
    for (uint64_t seed = 0; seed < 600; seed++) {
        check_round_trip(session, seed, 3 + seed % 40, 1);
    }
    session_free(session);
}

static void tables_of_many_chunks_read_back(void **state)
{
    (void)state;
    Session *session = session_new();
    for (uint64_t seed = 0; seed < 6; seed++) {
        check_round_trip(session, seed, 30000, 1 + seed % 3);
    }
    session_free(session);
}

/* The first rows are long, so the estimate of their number falls short. */
static void rows_may_outrun_the_estimate(void **state)
{
    (void)state;
    Session *session = session_new();
    Text file = {0};
    text_add(&file, "x,y\n");
    for (int row = 0; row < 200000; row++) {
        text_add(&file, "%d,%*d\n", row, row < 2000 ? 500 : 1, row % 10);
    }
    const char *path = session_file(session, "t.csv", text_chars(&file));
    Error error;
    Table *table = read_file(path, &(Job){0}, &error);
    assert_int_equal(table->rows, 200000);
    for (size_t row = 0; row < table->rows; row++) {
        assert_true(table->columns[0]->values[row] == (double)row);
    }
    Job cancelled = {.cancelled = true};
    assert_null(read_file(path, &cancelled, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    table_release(table);
    text_free(&file);
    session_free(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_tables_read_back),
        cmocka_unit_test(tables_of_many_chunks_read_back),
        cmocka_unit_test(rows_may_outrun_the_estimate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
