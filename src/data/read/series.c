#include "data/read/series.h"

#include "data/read/number.h"

constexpr double FIRST_YEAR = 1800;
constexpr double LAST_YEAR = 2200;

enum {
    FEWEST_BELOW = 5, /* cells that tell what a column is like */
    LONG_SERIES = 8,  /* no row of data counts so far by chance */
};

/* The numbers of a row, in order. */
typedef struct {
    size_t count;
    double first, step;
    bool monotonic, even, years;
} Series;

static bool number_at(const Head *head, size_t row, size_t field, double *value)
{
    const char *text = head_text(head, row, field);
    unsigned notation = 0;
    return head_kind(head, row, field) == CELL_VALUE &&
           (number_read(text, '.', value, &notation) || number_read(text, ',', value, &notation));
}

/* In the columns where `model` has values. */
static Series series_of(const Shape *shape, size_t row, size_t model)
{
    Series series = {.monotonic = true, .even = true, .years = true};
    double last = 0;
    for (size_t field = 0; field < shape->width; field++) {
        double value;
        if (head_kind(shape->head, model, field) != CELL_VALUE ||
            !number_at(shape->head, row, field, &value)) {
            continue;
        }
        series.first = series.count == 0 ? value : series.first;
        series.step = series.count == 1 ? value - last : series.step;
        if (series.count++ > 0) {
            series.monotonic = series.monotonic && (value - last) * series.step > 0;
            series.even =
                series.even && fabs(value - last - series.step) < 1e-6 * fabs(series.step);
        }
        series.years =
            series.years && value == floor(value) && value >= FIRST_YEAR && value <= LAST_YEAR;
        last = value;
    }
    return series;
}

/* Whether a value does not belong with the cells below it: they are words, or numbers under a date,
 * or all have decimals where it has none, or lie far from it. */
static bool is_outlier(const Shape *shape, size_t row, size_t field)
{
    const Head *head = shape->head;
    size_t numbers = 0;
    size_t marked = 0;
    size_t words = 0;
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t below = row + 1; below < head->row_count; below++) {
        double value;
        words += head_kind(head, below, field) == CELL_WORD;
        if (number_at(head, below, field, &value)) {
            numbers++;
            marked += strpbrk(head_text(head, below, field), ".,") != NULL;
            low = fmin(low, value);
            high = fmax(high, value);
        }
    }
    double own;
    if (!number_at(head, row, field, &own)) {
        return numbers > 0;
    }
    if (numbers < FEWEST_BELOW) {
        return numbers == 0 && words >= FEWEST_BELOW;
    }
    const bool far = low < high && (own >= 2 * high - low || own <= 2 * low - high);
    return far || (marked == numbers && !strpbrk(head_text(head, row, field), ".,"));
}

static size_t count_outliers(const Shape *shape, size_t row)
{
    size_t count = 0;
    for (size_t field = 0; field < shape->width; field++) {
        count += head_kind(shape->head, row, field) == CELL_VALUE && is_outlier(shape, row, field);
    }
    return count;
}

static bool recurs_below(const Shape *shape, size_t row, const Series *series)
{
    size_t alike = 0;
    for (size_t below = row + 1; below < shape->head->row_count; below++) {
        const Series other = series_of(shape, below, row);
        alike += other.count == series->count &&
                 (series->years ? other.years : other.even && other.count > 2);
    }
    return 4 * alike >= shape->head->row_count - row - 1;
}

bool series_is_header(const Shape *shape, size_t row)
{
    const Head *head = shape->head;
    if (!shape_fits(shape, row) || 2 * head->rows[row].filled <= shape->width ||
        2 * shape_count(shape, row, CELL_VALUE) < shape->value_columns) {
        return false;
    }
    const Series series = series_of(shape, row, row);
    if (series.count == 0) {
        return 2 * count_outliers(shape, row) > shape->value_columns; /* dates */
    }
    if (!series.monotonic || !(series.even || series.years) || recurs_below(shape, row, &series)) {
        return false;
    }
    const size_t count = series.count;
    const size_t outliers = count_outliers(shape, row);
    if (series.years) {
        const bool close = series.even && count > 1 && fabs(series.step) <= 10;
        return outliers == count || count > 3 ||
               (close && (count > 2 || outliers > 0 || fabs(series.step) == 1));
    }
    if (series.step == 1 && series.first == 0) {
        return count > 4 || outliers >= (count > 2 ? 1 : 2);
    }
    const bool counts = series.step == 1 && series.first == 1 && count > 2;
    return count >= LONG_SERIES || ((counts || count > 4) && 2 * outliers > count);
}
