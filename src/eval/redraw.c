/* Intervals from redrawing held-out rows, or whole units of them, with replacement. */
#include "eval/interval.h"

#include "base/random.h"
#include "base/tasks.h"
#include "eval/scorer.h"
#include "num/sort.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DRAWS_PER_TASK = 25,
    FEW_DRAWS = 200,
    MANY_DRAWS = 1000,
    MANY_DRAWS_ROWS = 1000,
    MANY_DRAWS_MODELS = 16
};

/* A larger test set is redrawn at a smaller size, and the scores' spread is scaled down to suit:
 * the usual size, or as much of the largest as it takes to have enough of the rarest class. */
enum { USUAL_ROWS = 5000, MOST_ROWS = 50000, RAREST_ROWS = 50, FEWEST_UNITS = 1000 };

/* Rows that are close in time tend to err alike, so they are drawn in so many stretches. */
enum { STRETCHES = 10 };

/* A unit is a group, a stretch of time, or else a row. */
typedef struct {
    const Dataset *data;
    Scoring scoring;
    uint64_t seed;
    size_t rows, width;
    const double *predictions; /* [dataset row][width] */
    Row *held_out;             /* unit by unit */
    uint32_t *starts;          /* [unit], and then the end */
    size_t unit_count, drawn_units;
    size_t *class_sizes; /* among the held-out rows */
    const SplitPlan *plan;
    bool leaving_out; /* each "draw" is then of all the units but one */
    double *scores;   /* [draw][metric] */
    Job *job;
} Redraw;

/* Rows are picked first and fetched afterwards, so that the fetches wait for memory together. */
static bool score_picks(const Redraw *redraw, Row *picks, size_t count, Scorer *scorer,
                        double *packed, Error *error)
{
    const size_t width = redraw->width;
    double targets[SCORER_RUN];
    for (size_t i = 0; i < count; i++) {
        picks[i] = redraw->held_out[picks[i]];
    }
    for (size_t i = 0; i < count; i++) {
        targets[i] = redraw->data->target[picks[i]];
        packed[i * width] = redraw->predictions[picks[i] * width];
    }
    for (size_t i = 0; width > 1 && i < count; i++) {
        memcpy(packed + i * width, redraw->predictions + picks[i] * width, width * sizeof *packed);
    }
    return scorer_add(scorer, targets, packed, count, error);
}

static bool score_draw(const Redraw *redraw, size_t draw, Scorer *scorer, double *packed,
                       Error *error)
{
    const bool grouped = redraw->unit_count < redraw->rows;
    Stream stream = {seed_derive(redraw->seed, draw)};
    Row picks[SCORER_RUN];
    size_t run = 0;
    const uint32_t units = (uint32_t)redraw->unit_count;
    const size_t count = redraw->leaving_out ? units - 1 : redraw->drawn_units;
    for (size_t drawn = 0; drawn < count; drawn++) {
        const uint32_t unit = redraw->leaving_out ? (uint32_t)((draw + 1 + drawn) % units)
                                                  : stream_below(&stream, units);
        const uint32_t end = grouped ? redraw->starts[unit + 1] : unit + 1;
        for (uint32_t row = grouped ? redraw->starts[unit] : unit; row < end; row++) {
            picks[run] = row;
            run = (run + 1) % SCORER_RUN;
            if (run == 0 && !score_picks(redraw, picks, SCORER_RUN, scorer, packed, error)) {
                return false;
            }
        }
    }
    return score_picks(redraw, picks, run, scorer, packed, error) &&
           scorer_finish(scorer, redraw->scores + draw * METRIC_LIMIT, error);
}

static bool draw_some(void *context, size_t task, Error *error)
{
    const Redraw *redraw = context;
    double *packed = mem_array(SCORER_RUN * redraw->width, sizeof *packed, error);
    Scorer *scorer = scorer_new(&redraw->scoring);
    bool ok = packed != NULL;
    const size_t count = redraw->leaving_out ? 1 : DRAWS_PER_TASK;
    for (size_t draw = task * count; ok && draw < (task + 1) * count; draw++) {
        ok = job_check(redraw->job, error) && score_draw(redraw, draw, scorer, packed, error);
    }
    scorer_free(scorer);
    free(packed);
    return ok;
}

static size_t unit_of(const Dataset *data, size_t row)
{
    return data->groups ? (size_t)data->groups[row] : row;
}

static bool gather_rows(Redraw *redraw, const Evaluation *evaluation, Arena *arena, Error *error)
{
    const Dataset *data = redraw->data;
    uint32_t *next = ARENA_ZEROED(arena, uint32_t, data->rows); /* [unit]: its size at first */
    for (size_t row = 0; next && row < data->rows; row++) {
        const bool held_out = evaluation->held_out_split[row] >= 0;
        next[unit_of(data, row)] += held_out;
        redraw->rows += held_out;
    }
    redraw->held_out = ARENA_ARRAY(arena, Row, redraw->rows);
    redraw->starts = ARENA_ZEROED(arena, uint32_t, redraw->rows + 1);
    if (!arena_ok(arena, error) || !next) {
        return false;
    }
    for (size_t unit = 0; unit < data->rows; unit++) {
        if (next[unit] > 0) {
            const uint32_t start = redraw->starts[redraw->unit_count++];
            redraw->starts[redraw->unit_count] = start + next[unit];
            next[unit] = start;
        }
    }
    for (size_t row = 0; row < data->rows; row++) {
        if (evaluation->held_out_split[row] >= 0) {
            redraw->held_out[next[unit_of(data, row)]++] = (Row)row;
        }
    }
    return true;
}

static bool join_stretches(Redraw *redraw, Arena *arena, Error *error)
{
    const size_t rows = redraw->rows;
    double *times = ARENA_ARRAY(arena, double, rows);
    Row *order = ARENA_ARRAY(arena, Row, rows);
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t i = 0; i < rows; i++) {
        times[i] = redraw->data->times[redraw->held_out[i]];
    }
    if (!sort_order(times, rows, order, error)) {
        return false;
    }
    for (size_t i = 0; i < rows; i++) {
        order[i] = redraw->held_out[order[i]];
    }
    redraw->held_out = order;
    redraw->unit_count = STRETCHES;
    for (size_t unit = 0; unit <= STRETCHES; unit++) {
        redraw->starts[unit] = (uint32_t)(unit * rows / STRETCHES);
    }
    return true;
}

static size_t *count_classes(const Redraw *redraw)
{
    size_t *sizes = mem_small(redraw->width, sizeof *sizes);
    for (size_t i = 0; redraw->width > 1 && i < redraw->rows; i++) {
        sizes[(size_t)redraw->data->target[redraw->held_out[i]]]++;
    }
    return sizes;
}

static size_t units_to_draw(const Redraw *redraw)
{
    const size_t *sizes = redraw->class_sizes;
    size_t rarest = redraw->rows;
    for (size_t c = 0; c < redraw->width; c++) {
        rarest = sizes[c] > 0 ? MIN(rarest, sizes[c]) : rarest;
    }
    const size_t wanted = MIN(MAX(RAREST_ROWS * redraw->rows / rarest, USUAL_ROWS), MOST_ROWS);
    const size_t rows = wanted / MAX(redraw->width - 1, 1);
    return MIN(redraw->unit_count, MAX(rows * redraw->unit_count / redraw->rows, FEWEST_UNITS));
}

/* A metric that gives each class the same weight rests mostly on the rows of the rarest. This is
 * Welch and Satterthwaite's formula for a sum of the classes' means. */
static double freedom_of(const Redraw *redraw, const Metric *metric)
{
    const bool one_class = metric->of_positives && redraw->width == 2;
    double variance = 0;
    double doubt = 0;
    for (size_t c = 0; metric->needs_variety && c < redraw->width; c++) {
        const double size = (double)redraw->class_sizes[c];
        if (size > 0 && (!one_class || c == redraw->data->positive)) {
            variance += 1 / size;
            doubt += 1 / (size * size * fmax(size - 1, 1));
        }
    }
    const double of_units = (double)redraw->unit_count - 1;
    return doubt > 0 ? fmin(variance * variance / doubt, of_units) : of_units;
}

/* Percentiles of few units are too narrow, by the factor that Student's t and an unbiased variance
 * would add. Rows pooled from many splits stand for the model on any training set. */
static double widening_for(double freedom, const SplitPlan *plan)
{
    return gsl_cdf_tdist_Pinv(0.975, freedom) / gsl_cdf_ugaussian_Pinv(0.975) *
           sqrt(1 + 1 / freedom) * (plan_count(plan) > 1 ? training_allowance(plan) : 1);
}

/* With stretches of very many rows, a score is all but linear in how often each is drawn. The
 * jackknife gives those slopes, (units - 1) (mean score without one - score without this one). */
static double linear_shift(const Redraw *redraw, size_t draw, size_t metric)
{
    const size_t units = redraw->unit_count;
    Stream stream = {seed_derive(redraw->seed, draw)};
    double sum = 0;
    for (size_t unit = 0; unit < units; unit++) {
        const size_t drawn = stream_below(&stream, (uint32_t)units);
        sum += redraw->scores[unit * METRIC_LIMIT + metric] -
               redraw->scores[drawn * METRIC_LIMIT + metric];
    }
    return sum * (double)(units - 1) / (double)units;
}

static bool keep_draws(const Redraw *redraw, size_t draws, Evaluation *evaluation, size_t metric,
                       Error *error)
{
    Score *score = &evaluation->scores[metric];
    double *resampled = ARENA_ARRAY(&evaluation->arena, double, draws);
    if (!arena_ok(&evaluation->arena, error)) {
        return false;
    }
    const double shrink = sqrt((double)redraw->drawn_units / (double)redraw->unit_count);
    for (size_t draw = 0; draw < draws; draw++) {
        const double shift =
            redraw->leaving_out
                ? linear_shift(redraw, draw, metric)
                : (redraw->scores[draw * METRIC_LIMIT + metric] - score->test) * shrink;
        resampled[draw] = score->test + shift;
    }
    double ends[2];
    if (!middle_95(resampled, draws, 1, ends, error)) {
        return false;
    }
    if (isnan(ends[0])) {
        return true;
    }
    score->resampled = resampled;
    score->resample_count = draws;
    score->resample_freedom = freedom_of(redraw, metrics[metric]);
    const double widening = widening_for(score->resample_freedom, redraw->plan);
    score->standard_error = spread_of(resampled, draws, 1).sd;
    score->low = metric_clamp(metrics[metric], score->test + (ends[0] - score->test) * widening);
    score->high = metric_clamp(metrics[metric], score->test + (ends[1] - score->test) * widening);
    return true;
}

bool interval_from_rows(Evaluation *evaluation, const Study *study, MetricSet wanted, Job *job,
                        Error *error)
{
    Redraw redraw = {.data = study->data,
                     .scoring = scoring_of(study->data, wanted, evaluation->probabilities),
                     .seed = plan_seed(study->plan, SIZE_MAX - 1),
                     .width = dataset_width(study->data),
                     .predictions = evaluation->held_out,
                     .plan = study->plan,
                     .job = job};
    Arena arena = {0};
    bool ok = gather_rows(&redraw, evaluation, &arena, error);
    if (ok && study->data->times && redraw.unit_count > STRETCHES) {
        ok = join_stretches(&redraw, &arena, error);
    }
    if (ok && redraw.unit_count > 1 && redraw.rows > 1) {
        const size_t draws = study->count <= MANY_DRAWS_MODELS && redraw.rows <= MANY_DRAWS_ROWS
                                 ? MANY_DRAWS
                                 : FEW_DRAWS;
        redraw.class_sizes = count_classes(&redraw);
        redraw.drawn_units = units_to_draw(&redraw);
        redraw.leaving_out =
            study->data->times && redraw.unit_count == STRETCHES && redraw.rows > MOST_ROWS;
        const size_t tasks = redraw.leaving_out ? redraw.unit_count : draws / DRAWS_PER_TASK;
        redraw.scores = ARENA_ARRAY(&arena, double, draws *METRIC_LIMIT);
        ok = arena_ok(&arena, error) && tasks_run(job, tasks, draw_some, &redraw, error);
        for (size_t m = 0; ok && m < METRIC_LIMIT; m++) {
            ok = !(wanted & METRIC_BIT(m)) || keep_draws(&redraw, draws, evaluation, m, error);
        }
    }
    free(redraw.class_sizes);
    arena_free(&arena);
    return ok;
}
