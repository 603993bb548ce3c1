#include "eval/evaluation.h"

#include <math.h>
#include <stdlib.h>

void score_take_expectation(Score *score, const Score *from)
{
    score->expect = from->expect;
    score->low = from->low;
    score->high = from->high;
    score->standard_error = from->standard_error;
    score->trials = from->trials;
    score->losses = from->losses;
}

Predicted evaluation_held_out(const Evaluation *evaluation, const Dataset *data, size_t row)
{
    const double *bounds = evaluation->held_out_bounds ? evaluation->held_out_bounds[row] : nullptr;
    return (Predicted){evaluation->held_out + row * dataset_width(data), bounds,
                       bounds ? bounds + 1 : nullptr,
                       evaluation->decisions[evaluation->held_out_split[row]]};
}

Evaluation *evaluation_new(void)
{
    Evaluation *evaluation = mem_small(1, sizeof *evaluation);
    for (size_t m = 0; m < METRIC_LIMIT; m++) {
        evaluation->scores[m] = (Score){.expect = NAN,
                                        .train = NAN,
                                        .test = NAN,
                                        .sd = NAN,
                                        .low = NAN,
                                        .high = NAN,
                                        .standard_error = NAN,
                                        .trials = INFINITY,
                                        .novel = NAN,
                                        .b632 = NAN,
                                        .b632plus = NAN};
    }
    return evaluation;
}

void evaluation_free(Evaluation *evaluation)
{
    if (evaluation) {
        free(evaluation->failure);
        strings_free(&evaluation->notes);
        arena_free(&evaluation->arena);
        free(evaluation);
    }
}

void evaluations_free(Evaluations *list)
{
    for (size_t i = 0; i < list->count; i++) {
        evaluation_free(list->items[i]);
    }
    free((void *)list->items);
    *list = (Evaluations){0};
}

size_t evaluations_best(const Evaluations *list, const Metric *metric)
{
    size_t best = list->count;
    double best_score = NAN;
    for (size_t i = 0; i < list->count; i++) {
        const double score = list->items[i]->scores[metric->id].expect;
        if (isfinite(score) && !(metric_gain(metric, score, best_score) <= 0)) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

bool evaluations_require_best(const Evaluations *list, const Metric *metric, size_t *best,
                              Error *error)
{
    *best = evaluations_best(list, metric);
    if (*best < list->count) {
        return true;
    }
    const char *failure = list->items[0]->failure;
    return failure
               ? FAIL(error, "%s", failure)
               : FAIL(error, "this model has no score on %s; choose another with `option metric=`",
                      metric->name);
}

bool score_is_near(const Score *score, const Score *best, const Metric *metric)
{
    return metric_gain(metric, best->expect, score->expect) <= fmax(best->standard_error, 0);
}
