/* Finds a time axis: a date along which the target is not independent. */
#include "data/structure/signs.h"
#include "num/sort.h"

enum { FEWEST_ROWS = 30, FEWEST_TIMES = 8, STRETCHES = 10, DATES_TRIED = 8, CLASSES_TRIED = 3 };

/* A z score that chance passes about once in 500 tables, and the least effects that matter. */
static const double beyond_chance = 3.2, least_correlation = 0.05, least_variance = 0.02;

/* The target of each sampled row, as one or more series with mean 0 and variance 1. */
typedef struct {
    double *series[CLASSES_TRIED];
    size_t count;
} TargetSeries;

static void add_series(TargetSeries *targets, double *values, size_t size)
{
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < size; i++) {
        mean += values[i] / (double)size;
    }
    for (size_t i = 0; i < size; i++) {
        values[i] -= mean;
        squares += values[i] * values[i];
    }
    const double sd = sqrt(squares / (double)size);
    for (size_t i = 0; i < size; i++) {
        values[i] /= sd;
    }
    if (sd > 1e-9) {
        targets->series[targets->count++] = values;
    }
}

/* Ranks of a number, so that outliers decide nothing; or indicators of the classes that come
 * first, which are mostly the common ones. */
static bool read_targets(const RowSample *sample, Arena *arena, TargetSeries *targets, Error *error)
{
    const Column *column = sample->table->columns[sample->target];
    const size_t size = sample->size;
    Distinct values;
    if (!distinct_values(column, &(Sample){.rows = sample->rows, .size = size}, SIZE_MAX, arena,
                         &values, error)) {
        return false;
    }
    const bool classes = sample->task == TASK_CLASSIFICATION;
    size_t *below = ARENA_ZEROED(arena, size_t, values.count + 1);
    double *room = ARENA_ARRAY(arena, double, size *(classes ? CLASSES_TRIED : 1));
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        const int32_t code = values.codes[i];
        const size_t wanted = MIN(values.count - 1, CLASSES_TRIED);
        if (below[code + 1]++ == 0 && classes && targets->count < wanted) {
            double *indicator = room + targets->count * size;
            for (size_t j = 0; j < size; j++) {
                indicator[j] = values.codes[j] == code;
            }
            add_series(targets, indicator, size);
        }
    }
    if (classes) {
        return true;
    }
    for (size_t v = 0; v < values.count; v++) {
        below[v + 1] += below[v];
    }
    for (size_t i = 0; i < size; i++) {
        room[i] = (double)(below[values.codes[i]] + below[values.codes[i] + 1]);
    }
    add_series(targets, room, size);
    return true;
}

/* The larger z score of two tests: of the correlation between neighbours, and of the variance
 * between stretches, which sees slow drift. Chi-squared becomes z as in Wilson and Hilferty. */
static double dependence(const double *series, const uint32_t *order, size_t count, double *leak)
{
    const double n = (double)count;
    double products = 0;
    double cubes = 0;
    double sums[STRETCHES] = {0};
    for (size_t i = 0; i < count; i++) {
        const double value = series[order[i]];
        products += i > 0 ? value * series[order[i - 1]] : 0;
        cubes += value * value * value;
        sums[i * STRETCHES / count] += value;
    }
    double chi2 = 0;
    for (size_t s = 0; s < STRETCHES; s++) {
        chi2 += sums[s] * sums[s] * STRETCHES / n;
    }
    /* Two rows of a rare class side by side are no series: this is Cornish and Fisher's term. */
    const double skew = cubes * cubes / (n * n * sqrt(n));
    const double neighbours = products / sqrt(n) - skew * (beyond_chance * beyond_chance - 1) / 6;
    const double spread = 2.0 / (9 * (STRETCHES - 1));
    const double stretches = (cbrt(chi2 / (STRETCHES - 1)) - 1 + spread) / sqrt(spread);
    *leak = fmax(products, chi2) / n;
    return fmax(products / n >= least_correlation ? neighbours : 0,
                chi2 / n >= least_variance ? stretches : 0);
}

/* Folds need many different times, and few rows without one. */
static bool can_split(const double *times, const uint32_t *order, size_t size, size_t *dated)
{
    size_t distinct = 0;
    size_t longest = 0;
    *dated = 0;
    for (size_t run = 0; *dated < size && !isnan(times[order[*dated]]); ++*dated) {
        run = *dated > 0 && times[order[*dated]] == times[order[*dated - 1]] ? run + 1 : 1;
        distinct += run == 1;
        longest = MAX(longest, run);
    }
    return *dated >= FEWEST_ROWS && 10 * *dated >= 9 * size && distinct >= FEWEST_TIMES &&
           5 * longest <= *dated;
}

enum { ROWS_SEEN = 1000 };

/* Whether numbers only rise or only fall down the file; with `evenly`, like a clock. */
static bool is_in_order(const Column *column, bool evenly)
{
    const double *values = column->values;
    const size_t stride = evenly ? 1 : divide_up(column->rows, ROWS_SEEN);
    const double way = evenly ? values[1] - values[0] : values[column->rows - 1] - values[0];
    bool ordered = fabs(way) > 0;
    for (size_t row = stride; ordered && row < MIN(column->rows, ROWS_SEEN * stride);
         row += stride) {
        const double step = values[row] - values[row - stride];
        ordered = evenly ? fabs(step - way) <= fabs(way) / 10 : step * way >= 0;
    }
    return ordered;
}

/* 20240131, or seconds or milliseconds since 1970 of a recent date. */
static bool holds_stamps(const Column *column)
{
    bool stamps = true;
    for (size_t row = 0; stamps && row < MIN(column->rows, ROWS_SEEN); row++) {
        const double value = column->values[row];
        stamps = isnan(value) || (value > 19e6 && value < 21e6 && fmod(value, 1e4) <= 1231) ||
                 (value > 5e8 && value < 4e9) || (value > 5e11 && value < 4e12);
    }
    return stamps;
}

static bool could_be_time(const Column *column)
{
    const NameSign sign =
        column->values && !column->formula ? name_sign(column->name) : NAMES_ORIGIN;
    if (column->type == COLUMN_DATE) {
        return sign != NAMES_ORIGIN;
    }
    return sign == NAMES_DATE || (sign == NAMES_PERIOD && is_in_order(column, false)) ||
           (sign == NAMES_TIME && (holds_stamps(column) || is_in_order(column, true)));
}

bool sample_find_time(const RowSample *sample, Dependency *time, Error *error)
{
    const Table *table = sample->table;
    const Sample rows = {.rows = sample->rows, .size = sample->size};
    Arena arena = {0};
    TargetSeries targets = {0};
    double strongest = beyond_chance;
    bool ok = true;
    *time = (Dependency){.column = NO_COLUMN};
    for (size_t c = 0, tried = 0; ok && c < table->column_count && tried < DATES_TRIED; c++) {
        if (c == sample->target || !could_be_time(table->columns[c])) {
            continue;
        }
        const double *times = sample_values(&rows, table->columns[c]->values, &arena);
        uint32_t *order = ARENA_ARRAY(&arena, uint32_t, rows.size);
        size_t dated = 0;
        ok = arena_ok(&arena, error) && sort_order(times, rows.size, order, error) &&
             (tried++ > 0 || read_targets(sample, &arena, &targets, error));
        for (size_t s = 0; ok && s < targets.count && can_split(times, order, rows.size, &dated);
             s++) {
            double leak = 0;
            const double z = dependence(targets.series[s], order, dated, &leak);
            *time = z > strongest ? (Dependency){.column = c, .leak = leak} : *time;
            strongest = fmax(z, strongest);
        }
    }
    arena_free(&arena);
    return ok;
}
