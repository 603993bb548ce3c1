#include "data/class_codes.h"

#include "base/param.h"
#include "base/random.h"
#include "data/distinct.h"

enum {
    SAMPLE_ROWS = 1500,
    SAMPLE_COLUMNS = 64,
    MOST_CODES = 100,
    MOST_UNNAMED_CODES = 30,
    MOST_LEVELS = 8, /* of a category that is compared */
    AMPLE_ROWS = 15, /* a code with more rows has no more say */
};

typedef enum { NAME_NEUTRAL, NAME_AMOUNT, NAME_LABEL, NAME_CLASS } NameHint;

static const char *const amount_words[] = {
    "age",    "amount", "count",  "counts", "day",     "days",     "duration", "freq",  "frequency",
    "grade",  "hour",   "hours",  "level",  "month",   "months",   "n",        "nb",    "num",
    "number", "per",    "points", "qty",    "quality", "quantity", "rank",     "rate",  "rating",
    "rings",  "scale",  "score",  "size",   "stars",   "sum",      "time",     "times", "total",
    "visits", "week",   "weeks",  "year",   "years",   NULL};

static const char *const class_words[] = {
    "breed",   "categoria", "category", "clase",   "class",   "classe", "classification",
    "cluster", "code",      "cultivar", "digit",   "genre",   "group",  "kind",
    "klasse",  "letter",    "segment",  "species", "subtype", "tipo",   "topic",
    "typ",     "type",      "variety",  "类别",    "类型",    NULL};

/* The noun is the last word, or the one before "of" or "id": class_size and type_of_glass. */
static NameHint hint_of(const char *name)
{
    NameHint noun = NAME_NEUTRAL;
    bool amount = false;
    Strings words = text_name_words(name);
    for (size_t i = 0; i < words.count && !text_equal(words.items[i], "of"); i++) {
        const char *word = words.items[i];
        amount |= text_is_among(word, amount_words);
        if (!text_equal(word, "id")) {
            noun = text_is_among(word, class_words)                      ? NAME_CLASS
                   : text_is_among(word, PARAM_WORDS("label", "labels")) ? NAME_LABEL
                                                                         : NAME_NEUTRAL;
        }
    }
    strings_free(&words);
    return amount ? NAME_AMOUNT : noun;
}

static bool is_whole(const Column *column, const Sample *rows)
{
    for (size_t i = 0; i < rows->size; i++) {
        const double value = column->values[sample_row(rows, i)];
        if (!isnan(value) && value != trunc(value)) {
            return false;
        }
    }
    return true;
}

/* One row from each stretch, at random, as a fixed stride could fall in step with the codes. */
static Sample thin_out(const Column *column, const Sample *rows, Row *room)
{
    const size_t stretches = MIN(rows->size, SAMPLE_ROWS);
    size_t size = 0;
    for (size_t s = 0; s < stretches; s++) {
        const size_t first = s * rows->size / stretches, end = (s + 1) * rows->size / stretches;
        room[size] = (Row)sample_row(rows, first + seed_derive(0, s) % (end - first));
        size += isnan(column->values[room[size]]) ? 0 : 1;
    }
    return (Sample){.rows = room, .size = size};
}

/* The sampled rows by code, and how far apart the codes' centroids are in the other columns. */
typedef struct {
    Sample rows;
    Distinct codes;
    double sizes[MOST_UNNAMED_CODES];
    double distances[MOST_UNNAMED_CODES][MOST_UNNAMED_CODES]; /* squared, less what noise gives */
    double signal, freedom; /* a one-way ANOVA's chi-square less its mean; and that mean */
} Centroids;

static double cell_of(const Column *column, size_t row, size_t level)
{
    return column->values ? column->values[row] : (double)(column->codes[row] == (int32_t)level);
}

/* Adds one standardised variable: a number, or the indicator of a level. */
static void add_variable(Centroids *centroids, const Column *column, size_t level)
{
    const size_t count = centroids->codes.count;
    double sizes[MOST_UNNAMED_CODES] = {}, means[MOST_UNNAMED_CODES] = {};
    double origin = NAN, rows = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < centroids->rows.size; i++) {
        const double cell = cell_of(column, centroids->rows.rows[i], level);
        origin = isnan(origin) ? cell : origin;
        if (!isnan(cell)) {
            sizes[centroids->codes.codes[i]]++;
            means[centroids->codes.codes[i]] += cell - origin;
            rows++;
            sum += cell - origin;
            squares += (cell - origin) * (cell - origin);
        }
    }
    double within = squares;
    for (size_t k = 0; k < count; k++) {
        means[k] /= sizes[k]; /* NaN if the column is blank for a whole code */
        within -= sizes[k] * means[k] * means[k];
    }
    const double total = squares - sum * sum / rows;
    /* A column that only restates the codes says nothing of their order. */
    if (!isnormal(total) || !(within > 1e-9 * total)) {
        return;
    }
    const double noise = within / (rows - (double)count);
    centroids->signal += (total - within) / noise - (double)(count - 1);
    centroids->freedom += (double)(count - 1);
    for (size_t b = 1; b < count; b++) {
        for (size_t a = 0; a < b; a++) {
            const double gap = means[b] - means[a];
            centroids->distances[a][b] +=
                (gap * gap - noise / sizes[a] - noise / sizes[b]) * rows / total;
        }
    }
}

static void add_columns(Centroids *centroids, const Table *table, size_t target)
{
    const size_t count = MIN(table->column_count, SAMPLE_COLUMNS);
    for (size_t i = 0; i < count; i++) {
        const size_t c = i * table->column_count / count;
        const Column *column = table->columns[c];
        if (c == target || column->unusable || column->level_count > MOST_LEVELS) {
            continue;
        }
        for (size_t level = 0; level < (column->level_count > 2 ? column->level_count : 1);
             level++) {
            add_variable(centroids, column, level);
        }
    }
}

/* How far apart neighbouring codes are, against any two: 0 where the centroids are evenly spaced
 * on a line, and about 1 where they were numbered at random. NaN where they hardly differ. */
static double disorder_of(const Centroids *centroids)
{
    double weights[2] = {}, distances[2] = {}, on_line = 0; /* of all pairs, and of neighbours */
    for (size_t b = 1; b < centroids->codes.count; b++) {
        for (size_t a = 0; a < b; a++) {
            const double weight = fmin(fmin(centroids->sizes[a], centroids->sizes[b]), AMPLE_ROWS);
            for (size_t set = 0; set <= (a + 1 == b); set++) {
                weights[set] += weight;
                distances[set] += weight * centroids->distances[a][b];
            }
            on_line += weight * (double)((b - a) * (b - a));
        }
    }
    const double ratio = (distances[1] / weights[1]) / (distances[0] / weights[0]);
    const double least = weights[0] / on_line;
    const double chance = 3 * centroids->freedom + 8 * sqrt(2 * centroids->freedom);
    return centroids->signal > chance && distances[0] > 0 ? (ratio - least) / (1 - least) : NAN;
}

/* Ratings and counts have one peak, give or take chance, and thin out away from it. */
static bool tapers(const double *sizes, size_t count)
{
    size_t peak = 0;
    for (size_t k = 1; k < count; k++) {
        peak = sizes[k] > sizes[peak] ? k : peak;
    }
    for (size_t k = 0; k < count; k++) {
        for (size_t inner = MIN(k, peak); inner < MAX(k, peak); inner++) {
            if (sizes[k] - sizes[inner] > 2.5 * sqrt(sizes[k] + sizes[inner])) {
                return false;
            }
        }
    }
    return 3 * fmin(sizes[0], sizes[count - 1]) < sizes[peak];
}

/* Whether the codes, which the name leaves in doubt, behave as classes. */
static bool is_unordered(Centroids *centroids, const Table *table, size_t target, NameHint hint)
{
    const size_t count = centroids->codes.count;
    const double *values = table->columns[target]->values;
    const double first = values[centroids->codes.examples[0]];
    const double last = values[centroids->codes.examples[count - 1]];
    const double unused = last - first + 1 - (double)count;
    if (count > MOST_UNNAMED_CODES || fabs(first) > 1 || unused > 1 + 0.1 * (double)count) {
        return false;
    }
    double *sizes = centroids->sizes;
    for (size_t i = 0; i < centroids->rows.size; i++) {
        sizes[centroids->codes.codes[i]]++;
    }
    const bool tapering = tapers(sizes, count);
    /* A count that is mostly 0: its few large values are outliers, and so unlike each other. */
    const double rows = (double)centroids->rows.size;
    if (hint == NAME_NEUTRAL && tapering && first == 0 && sizes[0] > rows / 2 &&
        sizes[count - 1] < rows / 50) {
        return false;
    }
    add_columns(centroids, table, target);
    const double disorder = disorder_of(centroids);
    if (hint == NAME_LABEL) {
        return count == 3 || !tapering || disorder > 0.4;
    }
    /* Three kinds may well lie on a line, as the irises do; but then they were collected as kinds.
     */
    const bool quotas = count == 3 && sizes[0] == sizes[1] && sizes[1] == sizes[2];
    /* A few codes may fall nearly into order by chance; many do not. */
    const double enough = tapering ? 0.85 : count < 8 ? 0.4 : 0.6;
    return (quotas && !isnan(disorder)) || disorder > enough;
}

bool class_codes_detect(const Table *table, size_t column, const Sample *rows)
{
    const Column *target = table->columns[column];
    const NameHint hint = hint_of(target->name);
    if (target->type != COLUMN_NUMBER || hint == NAME_AMOUNT) {
        return false;
    }
    Row room[SAMPLE_ROWS];
    Centroids centroids = {.rows = thin_out(target, rows, room)};
    const Distinct *codes = &centroids.codes;
    /* Codes repeat, though a name can vouch for a few on a small table. */
    const size_t vouched = hint == NAME_CLASS ? MIN(centroids.rows.size / 2, 10) : 0;
    const size_t most = MIN(MOST_CODES, MAX(centroids.rows.size / 5, vouched));
    Arena arena = {0};
    const bool found =
        is_whole(target, &centroids.rows) &&
        distinct_values(target, &centroids.rows, most, &arena, &centroids.codes, &(Error){0}) &&
        codes->count >= 3 && codes->count <= most &&
        (hint == NAME_CLASS || is_unordered(&centroids, table, column, hint)) &&
        is_whole(target, rows);
    arena_free(&arena);
    return found;
}
