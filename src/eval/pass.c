#include "eval/pass.h"

#include <stdlib.h>
#include <string.h>

/* Predictions in one block: few enough that they are scored from the cache. */
enum { BLOCK_VALUES = 1 << 18 };

bool pass_has_bounds(const Spec *spec, const Dataset *data)
{
    return data->task == TASK_REGRESSION && outputs_give_intervals(spec);
}

static void add_bounds(Scorer *scorer, const Dataset *data, const Sample *sample,
                       const Predicted *predicted, const uint8_t *skipped)
{
    for (size_t i = 0; predicted->low && i < sample->size; i++) {
        const size_t row = sample_row(sample, i);
        if (!skipped || !skipped[i]) {
            scorer_add_bounds(scorer, data->target[row], predicted->low[i], predicted->high[i],
                              dataset_weight(data, row));
        }
    }
}

bool scorer_add_rows(Scorer *scorer, const Dataset *data, const Sample *sample,
                     const Predicted *predicted, const uint8_t *skipped, Error *error)
{
    const size_t width = dataset_width(data);
    double targets[SCORER_RUN];
    double weights[SCORER_RUN];
    double *packed = mem_array(MIN(sample->size, SCORER_RUN) * width, sizeof *packed, error);
    bool ok = packed != NULL;
    scorer_decide(scorer, &predicted->decision);
    add_bounds(scorer, data, sample, predicted, skipped);
    for (size_t i = 0; ok && i < sample->size;) {
        size_t run = 0;
        for (; run < SCORER_RUN && i < sample->size; i++) {
            targets[run] = data->target[sample_row(sample, i)];
            weights[run] = dataset_weight(data, sample_row(sample, i));
            for (size_t c = 0; c < width; c++) {
                packed[run * width + c] = predicted->scores[i * width + c];
            }
            run += !skipped || !skipped[i];
        }
        ok = scorer_add(scorer, targets, packed, data->weights ? weights : nullptr, run, error);
    }
    free(packed);
    return ok;
}

typedef struct {
    const Pass *pass;
    Scorer **scorers; /* [variant], then as many for the novel rows */
    Row *rows;
    double *targets, *values;
    double *weights; /* or NULL */
    double *bounds;  /* likewise */
    Decision own;
} PassBuffers;

static bool score_block(const PassBuffers *buffers, size_t first, size_t count, Job *job,
                        Error *error)
{
    const Pass *pass = buffers->pass;
    const size_t width = dataset_width(pass->data);
    const size_t variants = pass->model->variants;
    for (size_t i = 0; i < count; i++) {
        buffers->rows[i] = (Row)sample_row(&pass->sample, first + i);
        buffers->targets[i] = pass->data->target[buffers->rows[i]];
    }
    for (size_t i = 0; buffers->weights && i < count; i++) {
        buffers->weights[i] = pass->data->weights[buffers->rows[i]];
    }
    const Sample block = {.rows = pass->sample.rows || first > 0 ? buffers->rows : NULL,
                          .size = count};
    const Output output =
        pass->predictions ? (Output){pass->predictions + first * width, pass->sample.size * width}
                          : (Output){buffers->values, count * width};
    Job part = JOB_PART(job, (double)count / (double)pass->sample.size);
    if (pass->known) {
        memcpy(output.values, pass->known + first * width, count * width * sizeof(double));
    }
    const size_t size = pass->bounds ? pass->sample.size : count;
    double *low = pass->bounds ? pass->bounds + first : buffers->bounds;
    const Output bounds[] = {{low, 2 * size}, {low ? low + size : nullptr, 2 * size}};
    bool ok = pass->known || pipeline_predict_bounds(pass->model, pass->data, &block, &output,
                                                     low ? bounds : nullptr, &part, error);
    for (size_t v = 0; ok && pass->wanted && v < variants; v++) {
        const Predicted predicted = {output.values + v * output.stride,
                                     low ? low + 2 * v * size : nullptr,
                                     low ? low + (2 * v + 1) * size : nullptr,
                                     pass->decisions ? pass->decisions[v] : buffers->own};
        scorer_decide(buffers->scorers[v], &predicted.decision);
        add_bounds(buffers->scorers[v], pass->data, &block, &predicted, nullptr);
        ok = scorer_add(buffers->scorers[v], buffers->targets, predicted.scores, buffers->weights,
                        count, error) &&
             (!pass->duplicated ||
              scorer_add_rows(buffers->scorers[variants + v], pass->data, &block, &predicted,
                              pass->duplicated + first, error));
    }
    job_finish(&part);
    return ok && job_check(job, error);
}

bool pass_run(const Pass *pass, Job *job, Error *error)
{
    const size_t variants = pass->model->variants;
    const size_t per_row = variants * dataset_width(pass->data);
    const size_t size = pass->sample.size;
    const size_t block = MIN(MAX(BLOCK_VALUES / per_row / SCORER_RUN, 1) * SCORER_RUN, size);
    const size_t scorer_count = pass->duplicated ? 2 * variants : variants;

    Arena arena = {0};
    const PassBuffers buffers = {
        .pass = pass,
        .own = pass->decisions || !pass->wanted ? (Decision){0}
                                                : pipeline_decision(pass->model, pass->data),
        .bounds = !pass->known && pass_has_bounds(pass->model->spec, pass->data) &&
                          pass->wanted & metrics_from(FROM_BOUNDS)
                      ? ARENA_ARRAY(&arena, double, 2 * variants * block)
                      : nullptr,
        .scorers = (Scorer **)mem_small(scorer_count, sizeof(Scorer *)),
        .rows = ARENA_ARRAY(&arena, Row, block),
        .targets = ARENA_ARRAY(&arena, double, block),
        .weights = pass->data->weights ? ARENA_ARRAY(&arena, double, block) : nullptr,
        .values = ARENA_ARRAY(&arena, double, pass->predictions ? 0 : block *per_row)};
    Scoring scoring = scoring_of(pass->data, pass->wanted, pass->model->probabilities);
    scoring.every_class = pass->every_class;
    scoring.expected_rows = size;
    scoring.job = job;
    for (size_t s = 0; s < scorer_count; s++) {
        buffers.scorers[s] = scorer_new(&scoring);
    }
    bool ok = arena_ok(&arena, error);
    for (size_t first = 0; ok && first < size; first += block) {
        ok = score_block(&buffers, first, MIN(block, size - first), job, error);
    }
    for (size_t s = 0; s < scorer_count; s++) {
        double *scores = s < variants ? pass->scores[s] : pass->novel[s - variants];
        if (pass->totals && s < variants) {
            totals_add(&pass->totals[s], scorer_totals(buffers.scorers[s]), 1);
            pass->totals[s].mean = scorer_totals(buffers.scorers[s])->mean;
        }
        ok = ok && scorer_finish(buffers.scorers[s], scores, error) && job_check(job, error);
        scorer_free(buffers.scorers[s]);
    }
    free((void *)buffers.scorers);
    arena_free(&arena);
    return ok;
}
