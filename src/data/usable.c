/* column_finish(): counts the missing cells, and spots the columns that would mislead a model. */
#include "data/usable.h"

#include "data/distinct.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_one_of(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0) {
        words++;
    }
    return *words != NULL;
}

/* The last word of "customer_id", "Case No." or "PassengerId". */
static const char *last_word(const char *name)
{
    const char *word = name + strlen(name);
    word -= word > name && word[-1] == '.';
    while (word > name && isalpha((unsigned char)word[-1])) {
        word--;
        if (word > name && isupper((unsigned char)word[0]) && islower((unsigned char)word[-1])) {
            break;
        }
    }
    return word;
}

bool usable_is_id_name(const char *name)
{
    static const char *const names[] = {"#",     "Unnamed: 0", "...1",      "index",  "idx",
                                        "row",   "rownames",   "row.names", "rownum", "obs",
                                        "order", "instant",    "record",    "serial", NULL};
    static const char *const endings[] = {
        "id",     "no",        "num",        "no.",     "nr",         "nr.",    "number",
        "key",    "pid",       "uid",        "uuid",    "rowid",      "userid", "caseid",
        "itemid", "patientid", "customerid", "orderid", "identifier", NULL};
    return is_one_of(name, names) || is_one_of(last_word(name), endings) ||
           strncasecmp(name, "id_", 3) == 0 || strncasecmp(name, "id ", 3) == 0;
}

static bool are_distinct_whole_numbers(const Column *column, bool *distinct, Error *error)
{
    const double *values = column->values;
    bool rising = true;
    *distinct = false;
    for (size_t row = 0; row < column->rows; row++) {
        if (values[row] > floor(values[row])) {
            return true;
        }
        rising = rising && (row == 0 || values[row] > values[row - 1]);
    }
    *distinct = true;
    if (rising) {
        return true;
    }
    Arena arena = {0};
    Distinct found;
    const bool ok =
        distinct_values(column, &(Sample){.size = column->rows}, SIZE_MAX, &arena, &found, error);
    *distinct = ok && found.count == column->rows - column->missing;
    arena_free(&arena);
    return ok;
}

VECTORISED static size_t count_missing(const Column *column)
{
    const double *values = column->values;
    size_t missing = 0;
    if (values) {
#pragma omp simd reduction(+ : missing)
        for (size_t row = 0; row < column->rows; row++) {
            missing += isnan(values[row]) != 0;
        }
        return missing;
    }
    for (size_t row = 0; row < column->rows; row++) {
        missing += column->codes[row] < 0;
    }
    return missing;
}

/* A missing category is a level of its own, while a missing number will be filled in. */
static bool is_constant(const Column *column)
{
    double first = NAN;
    for (size_t row = 0; row < column->rows; row++) {
        const double value = column->values ? column->values[row] : column->codes[row];
        if (isnan(first)) {
            first = value;
        } else if (value != first && !isnan(value)) {
            return false;
        }
    }
    return true;
}

bool usable_is_tick_box(const Column *column)
{
    if (column->type != COLUMN_NUMBER || !is_constant(column)) {
        return false;
    }
    const size_t missing = count_missing(column);
    return missing > 0 && missing + 1 < column->rows; /* a lone cell is a remark or a summary */
}

/* 0 or 1, then up by one at a time, but for a few rows that were taken out. */
static bool counts_rows(const Column *column)
{
    enum { FEWEST_ROWS = 10, ROWS_PER_GAP = 10 };
    const double *values = column->values;
    if (column->unusable || column->type != COLUMN_NUMBER || column->rows < FEWEST_ROWS ||
        (values[0] != 0 && values[0] != 1)) {
        return false;
    }
    size_t gaps = 0;
    for (size_t row = 1; row < column->rows; row++) {
        const double step = values[row] - values[row - 1];
        if (!(step >= 1) || step != floor(step)) {
            return false;
        }
        gaps += step > 1;
    }
    return gaps * ROWS_PER_GAP < column->rows;
}

void usable_mark_row_numbers(Table *table)
{
    size_t others = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        others += !table->columns[c]->unusable && !counts_rows(table->columns[c]);
    }
    const size_t target_and_feature = 2;
    for (size_t c = 0; others >= target_and_feature && c < table->column_count; c++) {
        if (counts_rows(table->columns[c])) {
            table->columns[c]->unusable = "row number";
        }
    }
}

static bool holds_phrases(const Column *column)
{
    const size_t sampled = MIN(column->level_count, 100);
    size_t phrases = 0;
    for (size_t level = 0; level < sampled; level++) {
        phrases += strchr(column->levels[level], ' ') != NULL;
    }
    return 2 * phrases > sampled;
}

bool usable_is_last_resort(const Column *column)
{
    return text_equal(column->unusable, "date") || text_equal(column->unusable, "free text");
}

bool column_finish(Column *column, Error *error)
{
    column->missing = count_missing(column);
    column->unusable = NULL;
    if (column->missing == column->rows) {
        column->unusable = "empty";
    } else if (is_constant(column)) {
        column->unusable = "constant";
    } else if (column->type == COLUMN_DATE) {
        column->unusable = "date";
    } else if (column->type == COLUMN_TEXT) {
        const bool all_distinct = column->level_count == column->rows - column->missing;
        column->unusable = all_distinct && !holds_phrases(column) ? "identifier" : "free text";
    } else if (column->type == COLUMN_NUMBER && 10 * column->missing <= column->rows &&
               (column->unnamed || usable_is_id_name(column->name))) {
        bool distinct = false;
        if (!are_distinct_whole_numbers(column, &distinct, error)) {
            return false;
        }
        column->unusable = distinct ? "identifier" : NULL;
    }
    return true;
}
