#include "pipeline/linear_update.h"

#include "model/linear/predictor.h"
#include "model/loss.h"
#include "model/prep/steps.h"
#include "num/vector.h"

#include <math.h>

/* With fewer, predicting afresh is as fast. */
enum { LEAST_FEATURES = 24 };

bool linear_scores_find(const Pipeline *pipeline, const Dataset *data, Arena *arena,
                        LinearScores *intact, Job *job, Error *error)
{
    *intact = (LinearScores){pipeline, data, NULL};
    if (pipeline->spec->type->predict != predictor_predict ||
        pipeline->steps.count + pipeline->outputs.count > 0 ||
        pipeline->prep->component_count > 0 || data->feature_count < LEAST_FEATURES ||
        data->class_count == 1) {
        return true;
    }
    const Predictor *predictor = pipeline->fitted.state;
    const Sample all = dataset_all(data);
    const Design design = prep_design(pipeline->prep, data, &all, job);
    const size_t count = predictor->sets * data->rows;
    double *scores = ARENA_ARRAY(arena, double, count);
    if (!arena_ok(arena, error) ||
        !design_multiply(&design, predictor->weights, predictor->sets, scores, data->rows, error)) {
        return false;
    }
    intact->scores = isfinite(vector_sum(scores, count)) ? scores : NULL;
    return true;
}

static bool is_altered(const Dataset *data, const Dataset *altered, size_t feature)
{
    return data->features[feature].values != altered->features[feature].values ||
           data->features[feature].codes != altered->features[feature].codes;
}

static bool term_is_altered(const Term *term, const Dataset *data, const Dataset *altered)
{
    if (term->column.kind != DESIGN_PRODUCT) {
        return is_altered(data, altered, term->column.feature);
    }
    bool any = false;
    for (size_t k = 0; k < term->degree; k++) {
        any |= is_altered(data, altered, term->factors[k]);
    }
    return any;
}

/* Adds the change in one column to scores[row * sets + set]. */
static void add_change(const Predictor *predictor, const Design *before, const Design *after,
                       size_t column, double *scores)
{
    const size_t sets = predictor->sets;
    double old[TERM_BLOCK], now[TERM_BLOCK];
    for (size_t first = 0; first < before->sample.size; first += TERM_BLOCK) {
        const size_t count = MIN(TERM_BLOCK, before->sample.size - first);
        design_read_column(before, column, first, count, old);
        design_read_column(after, column, first, count, now);
        for (size_t set = 0; set < sets; set++) {
            const double weight = predictor_weights(predictor, 0, set)[1 + column];
            for (size_t i = 0; weight != 0 && i < count; i++) {
                scores[(first + i) * sets + set] += weight * (now[i] - old[i]);
            }
        }
    }
}

void linear_scores_update(const LinearScores *intact, const Dataset *altered, double *predictions)
{
    const Pipeline *pipeline = intact->pipeline;
    const Predictor *predictor = pipeline->fitted.state;
    const size_t rows = altered->rows, sets = predictor->sets;
    const Sample all = dataset_all(altered);
    const Design before = prep_design(pipeline->prep, intact->data, &all, NULL);
    const Design after = prep_design(pipeline->prep, altered, &all, NULL);
    for (size_t set = 0; set < sets; set++) {
        for (size_t row = 0; row < rows; row++) {
            predictions[row * sets + set] = intact->scores[set * rows + row];
        }
    }
    for (size_t column = 0; column < before.columns; column++) {
        if (term_is_altered(&pipeline->prep->terms[column], intact->data, altered)) {
            add_change(predictor, &before, &after, column, predictions);
        }
    }
    if (sets > 1) {
        vector_softmax(predictions, rows, sets);
    } else if (altered->class_count == 2) {
        predictor_spread_odds(predictions, rows);
    } else if (predictor->log_link) {
        loss_exponentiate(predictions, rows);
    }
    dataset_expose(altered, &all, predictions);
}
