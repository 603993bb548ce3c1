#include "data/read/sentinels.h"

#include <math.h>
#include <string.h>

enum { ROWS_SEEN = 2000, FEWEST_REPEATS = 3, MOST_NOTED = 3 };

/* The first rows, then as many spread over the rest. */
static size_t next_row(const Column *column, size_t row)
{
    return row + (row < ROWS_SEEN ? 1 : column->rows / ROWS_SEEN);
}

/* 3 for 999 or -9.99; 0 if it has another digit. */
static size_t count_nines(double value)
{
    const NumberText text = number_exact(fabs(value));
    const size_t length = strlen(text.chars);
    return strspn(text.chars, "9.") == length ? length - (strchr(text.chars, '.') != NULL) : 0;
}

/* The lowest (for a side of -1) or highest value, if nothing else is even half as far out and it
 * looks made up: all nines, or a whole number of -99 or less that recurs. Else 0. */
static double likely_sentinel(const Column *column, double side)
{
    double extreme = 0;
    for (size_t row = 0; row < column->rows; row = next_row(column, row)) {
        const double value = side * column->values[row];
        extreme = value > extreme ? value : extreme;
    }
    const bool nines = extreme > 9 && count_nines(extreme) >= (side < 0 ? 2 : 3);
    if (!nines && !(side < 0 && extreme >= 99 && extreme == floor(extreme))) {
        return 0;
    }
    size_t repeats = 0;
    size_t far = 0;
    size_t seen = 0;
    for (size_t row = 0; row < column->rows; row = next_row(column, row), seen++) {
        repeats += side * column->values[row] == extreme;
        far += side * column->values[row] > extreme / 2;
    }
    const size_t needed = nines && side < 0 ? 1 : FEWEST_REPEATS;
    return repeats >= needed && far == repeats && (side < 0 || repeats < seen) ? side * extreme : 0;
}

void sentinels_note(const Table *table, Strings *notes)
{
    Strings noted = {0};
    for (size_t step = 0; step < 2 * table->column_count && noted.count < MOST_NOTED; step++) {
        const Column *column = table->columns[step / 2];
        const double value =
            column->type == COLUMN_NUMBER ? likely_sentinel(column, step % 2 ? 1 : -1) : 0;
        if (value == 0 || strings_find(&noted, number_exact(value).chars) < noted.count) {
            continue;
        }
        const NumberText text = number_exact(value);
        strings_add(&noted, "%s", text.chars);
        strings_add(
            notes,
            "%s in '%s' is far %s the other values; if it marks a missing cell, load with na=%s",
            text.chars, column->name, value < 0 ? "below" : "above", text.chars);
    }
    strings_free(&noted);
}
