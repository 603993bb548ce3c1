/* Keeps the terms with the highest F statistic, each against the target on its own. */
#include "model/prep/steps.h"

#include "base/tasks.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const Design *design;
    double total;
    double *target; /* [design row]: standardised, or a class's number */
    double *scores; /* [term] */
} Selection;

/* From the share of the variance that `freedom` parameters explain. */
static double f_statistic(double explained, double freedom, double total)
{
    if (freedom < 1 || !(explained > 0)) {
        return 0;
    }
    return explained < 1 ? explained / (1 - explained) * fmax(total - freedom - 1, 1) / freedom
                         : INFINITY;
}

/* One-way analysis of variance of standardised values. */
static double f_between(const Selection *work, const double *values, const double *labels,
                        size_t label_count)
{
    double *sums = mem_small(2 * label_count, sizeof *sums);
    double *weights = sums + label_count;
    for (size_t i = 0; i < work->design->sample.size; i++) {
        const double count = design_weight(work->design, i);
        sums[(size_t)labels[i]] += count * values[i];
        weights[(size_t)labels[i]] += count;
    }
    double explained = 0;
    double freedom = -1;
    for (size_t k = 0; k < label_count; k++) {
        explained += weights[k] > 0 ? sums[k] * sums[k] / weights[k] : 0;
        freedom += weights[k] > 0;
    }
    free(sums);
    return f_statistic(explained / work->total, freedom, work->total);
}

static double f_correlation(const Selection *work, const double *values)
{
    double sum = 0;
    for (size_t i = 0; i < work->design->sample.size; i++) {
        sum += design_weight(work->design, i) * values[i] * work->target[i];
    }
    return f_statistic(sum / work->total * sum / work->total, 1, work->total);
}

/* Levels against classes: chi-square over its degrees of freedom, which F tends to. */
static double f_contingency(const Selection *work, const double *levels, size_t level_count)
{
    const size_t classes = work->design->data->class_count;
    double *cells = mem_small((level_count + 1) * (classes + 1), sizeof *cells);
    double *by_level = cells + level_count * classes;
    double *by_class = by_level + level_count;
    for (size_t i = 0; i < work->design->sample.size; i++) {
        const double count = design_weight(work->design, i);
        cells[(size_t)levels[i] * classes + (size_t)work->target[i]] += count;
        by_level[(size_t)levels[i]] += count;
        by_class[(size_t)work->target[i]] += count;
    }
    double chi_square = 0;
    double freedom = 1 - (double)level_count;
    for (size_t k = 0; k < classes; k++) {
        for (size_t level = 0; by_class[k] > 0 && level < level_count; level++) {
            const double expected = by_level[level] * by_class[k] / work->total;
            const double excess = cells[level * classes + k] - expected;
            chi_square += excess * excess / expected;
        }
        freedom += by_class[k] > 0 ? (double)level_count - 1 : 0;
    }
    free(cells);
    return freedom > 0 ? chi_square / freedom : 0;
}

static bool score_term(void *context, size_t index, Error *error)
{
    const Selection *work = context;
    const Design *design = work->design;
    const DesignColumn *column = design_column(design, index);
    const size_t classes = design->data->class_count;
    double *values = mem_array(design->sample.size, sizeof *values, error);
    if (!values) {
        return false;
    }
    design_read_column(design, index, 0, design->sample.size, values);
    double score = -1; /* of a constant */
    if (column->kind == DESIGN_LEVELS) {
        score = classes > 0 ? f_contingency(work, values, column->level_count)
                            : f_between(work, work->target, values, column->level_count);
    } else if (column->sd > 0) {
        for (size_t i = 0; i < design->sample.size; i++) {
            values[i] = (values[i] - column->mean) / column->sd;
        }
        score = classes > 0 ? f_between(work, values, work->target, classes)
                            : f_correlation(work, values);
    }
    /* Equal scores, such as those of a category's two levels, must not differ by rounding. */
    work->scores[index] = (float)fmin(score, 1e30);
    free(values);
    return job_check(design->job, error);
}

bool learn_selection(const Design *design, size_t keep, Prep *prep, Error *error)
{
    const size_t terms = prep->term_count;
    Arena arena = {0};
    Selection work = {design, fit_weight_total(design->data, &design->sample),
                      ARENA_ARRAY(&arena, double, design->sample.size),
                      ARENA_ARRAY(&arena, double, terms)};
    uint32_t *order = ARENA_ARRAY(&arena, uint32_t, terms);
    bool *kept = ARENA_ZEROED(&arena, bool, terms);
    bool ok = arena_ok(&arena, error);
    if (ok && design->data->task == TASK_REGRESSION) {
        design_standardise_response(design, work.target);
    } else if (ok) {
        design_read_response(design, 0, design->sample.size, work.target);
    }
    ok = ok && tasks_run(design->job, terms, score_term, &work, error) &&
         sort_order(work.scores, terms, order, error);
    if (ok) {
        for (size_t i = terms - keep; i < terms; i++) {
            kept[order[i]] = true;
        }
        prep->term_count = 0;
        for (size_t t = 0; t < terms; t++) {
            if (kept[t]) {
                prep->terms[prep->term_count++] = prep->terms[t];
            }
        }
    }
    arena_free(&arena);
    return ok;
}
