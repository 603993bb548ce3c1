#include "model/naive.h"

#include "base/random.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { TRIAL_ROWS = 2048, FEWEST_ROWS = 12, MOST_POINTS = 28 };

/* The end of the keys in [first, end) that are at most `key`. It is usually near `end`. */
static size_t end_of_at_most(const double *keys, size_t first, size_t end, double key)
{
    size_t step = 1;
    for (; end - first >= step && !(keys[end - step] <= key); step *= 2) {
        end -= step;
    }
    for (size_t low = end - first >= step ? end - step + 1 : first; low < end;) {
        const size_t middle = low + (end - low) / 2;
        if (keys[middle] <= key) {
            low = middle + 1;
        } else {
            end = middle;
        }
    }
    return end;
}

/* What a forecast depends on: the known points of a series, and the latest tick in season. */
typedef struct {
    size_t first, end;
    double tick;
} Anchor;

/* Only points before the row's own, and no later than `origin`. `hint` is a likely end. */
static Anchor find_anchor(const Naive *naive, const Timeline *line, size_t row, double origin,
                          size_t hint)
{
    const size_t own = line->points[row];
    if (own == NO_POINT) {
        return (Anchor){};
    }
    const double *times = line->index.times;
    const size_t first = line->series_starts[own];
    const bool right =
        hint > first && hint < own && times[hint - 1] <= origin && times[hint] > origin;
    const size_t end = right ? hint : end_of_at_most(times, first, own, origin);
    const double period = naive->season.period;
    if (period == 0 || end == first) {
        return (Anchor){first, end, 0};
    }
    const double cycles = ceil((line->ticks[own] - line->ticks[end - 1]) / period);
    return (Anchor){first, end, line->ticks[own] - period * MAX(cycles, 1)};
}

/* Returns how many it found. */
static size_t find_points(const Naive *naive, const Timeline *line, Anchor at,
                          size_t points[static MOST_POINTS])
{
    const double period = naive->season.period;
    size_t count = 0;
    while (period == 0 && count < naive->count && at.end > at.first) {
        points[count++] = --at.end;
    }
    for (size_t tries = 8 + 3 * naive->count;
         tries > 0 && count < naive->count && at.end > at.first; tries--) {
        at.end = end_of_at_most(line->ticks, at.first, at.end, at.tick);
        if (at.end > at.first && line->ticks[at.end - 1] == at.tick) {
            points[count++] = at.end - 1;
        }
        at.tick -= period;
    }
    return count;
}

static double summarise(const Naive *naive, const double *values, size_t width,
                        const size_t *points, size_t count)
{
    double picked[MOST_POINTS], mean = 0;
    for (size_t i = 0; i < count; i++) {
        picked[i] = values[points[i] * width];
        mean += picked[i];
    }
    return naive->median ? select_median(picked, count) : mean / (double)count;
}

/* Rows that are forecast from the end of training share a few anchors, one for each season. */
void naive_forecast(const Naive *naive, const Dataset *data, const Sample *rows, double *scores)
{
    enum { REMEMBERED = 512 };
    const Timeline *line = data->timeline;
    if (naive->count == 0 || !line) {
        return;
    }
    const size_t width = dataset_width(data);
    struct {
        Anchor anchor;
        const double *scores;
    } earlier[REMEMBERED] = {};
    Anchor at = {};
    for (size_t i = 0; i < rows->size; i++, scores += width) {
        const size_t row = sample_row(rows, i);
        at = find_anchor(naive, line, row, line->origins ? line->origins[row] : naive->last_trained,
                         at.end);
        auto twin =
            &earlier[(at.end + (size_t)MIN(fabs(at.tick), (double)UINT32_MAX)) % REMEMBERED];
        if (twin->scores && twin->anchor.first == at.first && twin->anchor.end == at.end &&
            twin->anchor.tick == at.tick) {
            for (size_t k = 0; k < width; k++) {
                scores[k] = twin->scores[k];
            }
            continue;
        }
        size_t points[MOST_POINTS];
        const size_t count = find_points(naive, line, at, points);
        for (size_t k = 0; count > 0 && k < width; k++) {
            scores[k] = (1 - naive->weight) * scores[k] +
                        naive->weight * summarise(naive, line->values + k, width, points, count);
        }
        twin->anchor = at;
        twin->scores = scores;
    }
}

/* A training row to forecast, as a later row will be. */
typedef struct {
    size_t row;
    double time, origin;
    size_t known; /* how many of the trials before it give the mean to beat */
    double product, square;
} Trial;

typedef struct {
    const Dataset *data;
    Trial *trials; /* in order of time */
    size_t first, count;
    double *means; /* [trial][width]: of the outcomes up to and including it */
} Backtest;

static int compare_trials(const void *left, const void *right)
{
    const Trial *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->row > b->row) - (a->row < b->row);
}

static double outcome(const Dataset *data, size_t row, size_t k)
{
    return data->class_count > 0 ? data->response[row] == (double)k : data->response[row];
}

/* Rows are drawn with jitter, as a stride could fall in with a season. Without a horizon, each is
 * forecast from up to a quarter of the training period before. */
static void plan_trials(const Backtest *test, const Sample *train)
{
    const Timeline *line = test->data->timeline;
    const size_t width = dataset_width(test->data), stride = train->size / test->count;
    for (size_t i = 0; i < test->count; i++) {
        const size_t row =
            sample_row(train, i * train->size / test->count + seed_derive(0, i) % stride);
        test->trials[i] = (Trial){.row = row, .time = line->times[row]};
    }
    qsort(test->trials, test->count, sizeof *test->trials, compare_trials);
    for (size_t i = 0; i < test->count; i++) {
        Trial *trial = &test->trials[i];
        if (i >= test->first) {
            trial->known = line->origins ? i : i - seed_derive(1, i) % test->first;
            trial->origin =
                line->origins ? line->origins[trial->row] : test->trials[trial->known - 1].time;
        }
        for (size_t k = 0; k < width; k++) {
            const double before = i > 0 ? test->means[(i - 1) * width + k] : 0;
            test->means[i * width + k] =
                before + (outcome(test->data, trial->row, k) - before) / (double)(i + 1);
        }
    }
}

/* With d the forecast and e the outcome, each less the mean, weight w saves 2w de - w^2 dd of
 * squared error. Sets the weight, and returns the sum saved if that passes two standard errors. */
static double try_method(const Backtest *test, Naive *naive)
{
    static const double most_class_weight = 0.98;
    const Timeline *line = test->data->timeline;
    const size_t width = dataset_width(test->data);
    double products = 0, squares = 0;
    for (Trial *trial = test->trials + test->first; trial < test->trials + test->count; trial++) {
        size_t points[MOST_POINTS];
        const Anchor anchor = find_anchor(naive, line, trial->row, trial->origin, 0);
        const size_t count = find_points(naive, line, anchor, points);
        trial->product = trial->square = 0;
        for (size_t k = 0; count > 0 && k < width; k++) {
            const double mean = test->means[(trial->known - 1) * width + k];
            const double d = summarise(naive, line->values + k, width, points, count) - mean;
            trial->product += d * (outcome(test->data, trial->row, k) - mean);
            trial->square += d * d;
        }
        products += trial->product;
        squares += trial->square;
    }
    const double w = naive->weight =
        width > 1 ? fmin(fmax(products / squares, 0), most_class_weight) : 1;
    const double saved = 2 * w * products - w * w * squares;
    double variance = 0;
    for (size_t i = test->first; i < test->count; i++) {
        const Trial *trial = &test->trials[i];
        const double share = (2 * w * trial->product - w * w * trial->square) / saved;
        variance += pow(share - 1 / (double)(test->count - test->first), 2);
    }
    return saved > 0 && 2 * sqrt(variance) < 1 ? saved : 0;
}

static Naive best_method(const Backtest *test)
{
    enum { METHODS = 3 };
    static const Naive plain[METHODS] = {{.count = 1}, {.count = 7}, {.count = MOST_POINTS}};
    static const Naive seasonal[METHODS] = {
        {.count = 1}, {.count = 4}, {.count = 4, .median = true}};
    const Timeline *line = test->data->timeline;
    Naive best = {};
    double most = 0;
    for (size_t i = 0; i < METHODS * (1 + line->season_count); i++) {
        Naive naive = i < METHODS ? plain[i] : seasonal[i % METHODS];
        naive.season = i < METHODS ? (Season){} : line->seasons[i / METHODS - 1];
        const double saved =
            naive.median && test->data->class_count > 0 ? 0 : try_method(test, &naive);
        if (saved > most) {
            most = saved;
            best = naive;
        }
    }
    return best;
}

Naive naive_choose(const Dataset *data, const Sample *train)
{
    if (!data->timeline || train->size < FEWEST_ROWS) {
        return (Naive){};
    }
    const size_t count = MIN(train->size, TRIAL_ROWS);
    const Backtest test = {data, mem_small(count, sizeof(Trial)), count / 4, count,
                           mem_small(count * dataset_width(data), sizeof(double))};
    plan_trials(&test, train);
    Naive best = best_method(&test);
    best.last_trained = -INFINITY;
    for (size_t i = 0; i < train->size; i++) {
        best.last_trained = MAX(best.last_trained, data->timeline->times[sample_row(train, i)]);
    }
    free(test.means);
    free(test.trials);
    return best;
}

void naive_describe(const Naive *naive, Text *text)
{
    if (naive->count <= 1) {
        text_add(text, "the %s", naive->count == 0 ? "mean of the past" : "last known value");
    } else {
        text_add(text, "the %s of the last %zu known values", naive->median ? "median" : "mean",
                 naive->count);
    }
    if (naive->season.name) {
        text_add(text, " for the same %s", naive->season.name);
    }
}
