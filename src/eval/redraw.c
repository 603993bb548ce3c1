/* Intervals from redrawing held-out rows, or whole groups of them, with replacement. */
#include "eval/interval.h"

#include "base/random.h"
#include "base/tasks.h"
#include "eval/pass.h"
#include "num/sort.h"
#include "num/vector.h"

#include <math.h>
#include <stdlib.h>

enum {
    DRAWS_PER_TASK = 25,
    FEW_DRAWS = 200,
    MANY_DRAWS = 1000,
    MANY_DRAWS_ROWS = 1000,
    /* A larger test set is redrawn at this size, and the scores' spread is scaled down to suit. */
    DRAWN_ROW_LIMIT = 10000,
};

typedef struct {
    const Dataset *data;
    Scoring scoring;
    uint64_t seed;
    size_t rows, width;
    double *targets, *predictions; /* in order of their scores, which spares each draw a sort */
    uint32_t *units;               /* [row]: its group's number, or its own */
    size_t unit_count, drawn_units;
    ScoreRow *scores; /* [draw] */
} Redraw;

static bool score_draw(const Redraw *redraw, const uint32_t *counts, Scorer *scorer, double *packed,
                       double *scores, Error *error)
{
    const size_t width = redraw->width;
    double targets[SCORER_RUN];
    size_t run = 0;
    for (size_t i = 0; i < redraw->rows; i++) {
        for (uint32_t copies = counts[redraw->units[i]]; copies > 0; copies--) {
            targets[run] = redraw->targets[i];
            for (size_t c = 0; c < width; c++) {
                packed[run * width + c] = redraw->predictions[i * width + c];
            }
            run = (run + 1) % SCORER_RUN;
            if (run == 0 && !scorer_add(scorer, targets, packed, SCORER_RUN, error)) {
                return false;
            }
        }
    }
    return scorer_add(scorer, targets, packed, run, error) && scorer_finish(scorer, scores, error);
}

typedef struct {
    const Redraw *redraw;
    Job *job;
} Draws;

static bool draw_some(void *context, size_t task, Error *error)
{
    const Draws *draws = context;
    const Redraw *redraw = draws->redraw;
    Arena arena = {0};
    uint32_t *counts = ARENA_ARRAY(&arena, uint32_t, redraw->unit_count);
    double *packed = ARENA_ARRAY(&arena, double, SCORER_RUN * redraw->width);
    Scorer *scorer = scorer_new(&redraw->scoring);
    bool ok = arena_ok(&arena, error);
    for (size_t draw = task * DRAWS_PER_TASK; ok && draw < (task + 1) * DRAWS_PER_TASK; draw++) {
        Stream stream = {seed_derive(redraw->seed, draw)};
        for (size_t unit = 0; unit < redraw->unit_count; unit++) {
            counts[unit] = 0;
        }
        for (size_t i = 0; i < redraw->drawn_units; i++) {
            counts[stream_below(&stream, (uint32_t)redraw->unit_count)]++;
        }
        ok = job_check(draws->job, error) &&
             score_draw(redraw, counts, scorer, packed, redraw->scores[draw], error);
    }
    scorer_free(scorer);
    arena_free(&arena);
    return ok;
}

/* Copies out the held-out rows and numbers their units. */
static bool gather_rows(Redraw *redraw, const Evaluation *evaluation, Arena *arena, Error *error)
{
    const Dataset *data = redraw->data;
    const size_t width = redraw->width;
    Row *rows = ARENA_ARRAY(arena, Row, data->rows);
    double *keys = ARENA_ARRAY(arena, double, data->rows);
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, data->rows);
    uint32_t *numbers = ARENA_ZEROED(arena, uint32_t, data->rows); /* from 1, by group or row */
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t row = 0; row < data->rows; row++) {
        if (evaluation->held_out_split[row] >= 0) {
            uint32_t *number = &numbers[data->groups ? (size_t)data->groups[row] : row];
            *number = *number ? *number : (uint32_t)++redraw->unit_count;
            const double score =
                evaluation->held_out[row * width + (width == 2 ? data->positive : 0)];
            keys[redraw->rows] = width == 1 ? fabs(score - data->target[row]) : score;
            rows[redraw->rows++] = (Row)row;
        }
    }
    redraw->targets = ARENA_ARRAY(arena, double, redraw->rows);
    redraw->predictions = ARENA_ARRAY(arena, double, redraw->rows *width);
    redraw->units = ARENA_ARRAY(arena, uint32_t, redraw->rows);
    if (!arena_ok(arena, error) || !sort_order(keys, redraw->rows, order, error)) {
        return false;
    }
    for (size_t i = 0; i < redraw->rows; i++) {
        const size_t row = rows[order[i]];
        redraw->targets[i] = data->target[row];
        redraw->units[i] = numbers[data->groups ? (size_t)data->groups[row] : row] - 1;
        for (size_t c = 0; c < width; c++) {
            redraw->predictions[i * width + c] = evaluation->held_out[row * width + c];
        }
    }
    return true;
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
        resampled[draw] = score->test + (redraw->scores[draw][metric] - score->test) * shrink;
    }
    double ends[2];
    if (!middle_95(resampled, draws, 1, ends, error)) {
        return false;
    }
    score->resampled = resampled;
    score->resample_count = draws;
    score->standard_error = spread_of(resampled, draws, 1).sd;
    score->low = ends[0];
    score->high = ends[1];
    return true;
}

bool interval_from_rows(Evaluation *evaluation, const Study *study, MetricSet wanted, Job *job,
                        Error *error)
{
    Redraw redraw = {.data = study->data,
                     .scoring = scoring_of(study->data, wanted, evaluation->probabilities),
                     .seed = plan_seed(study->plan, SIZE_MAX - 1),
                     .width = dataset_width(study->data)};
    Arena arena = {0};
    bool ok = gather_rows(&redraw, evaluation, &arena, error);
    if (ok && redraw.unit_count > 1) {
        enum { FEWEST_UNITS = 1000 };
        const size_t draws =
            study->count == 1 && redraw.rows <= MANY_DRAWS_ROWS ? MANY_DRAWS : FEW_DRAWS;
        const size_t affordable =
            DRAWN_ROW_LIMIT * redraw.unit_count / redraw.rows / MAX(redraw.width - 1, 1);
        redraw.drawn_units = MIN(redraw.unit_count, MAX(affordable, FEWEST_UNITS));
        redraw.scores = (ScoreRow *)ARENA_ARRAY(&arena, double, draws *METRIC_LIMIT);
        ok = arena_ok(&arena, error) &&
             tasks_run(job, draws / DRAWS_PER_TASK, draw_some, &(Draws){&redraw, job}, error);
        for (size_t m = 0; ok && m < METRIC_LIMIT; m++) {
            ok = !(wanted & METRIC_BIT(m)) || keep_draws(&redraw, draws, evaluation, m, error);
        }
    }
    arena_free(&arena);
    return ok;
}
