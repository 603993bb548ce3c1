#include "model/tree/staged.h"

#include "model/loss.h"
#include "num/vector.h"

#include <math.h>

/* The learning rates of one step's rounds add up to about this. */
static const double step_length = 0.25;

bool staged_start(StagedPredictions *staged, const FitInput *input, Arena *arena, Error *error)
{
    const Spec *spec = input->specs[0];
    const size_t values = input->validation->rows.size * dataset_width(input->design.data);
    const double step =
        fmin(step_length / spec_number(spec, "learning_rate"), spec_number(spec, "patience") / 2);
    *staged = (StagedPredictions){.input = input,
                                  .step = (size_t)fmax(round(step), 1),
                                  .predictions = ARENA_ARRAY(arena, double, values),
                                  .latest = ARENA_ARRAY(arena, double, values)};
    if (!arena_ok(arena, error)) {
        return false;
    }
    vector_fill(input->design.data->class_count > 0 || spec_loss(spec).power > 0,
                staged->predictions, values);
    return true;
}

/* Adding log odds is multiplying probabilities. */
static void multiply_odds(double *probabilities, const double *factors, size_t rows, size_t width)
{
    for (size_t first = 0; first < rows * width; first += width) {
        double total = 0;
        for (size_t i = first; i < first + width; i++) {
            total += probabilities[i] = probabilities[i] * factors[i] + 1e-200;
        }
        for (size_t i = first; i < first + width; i++) {
            probabilities[i] /= total;
        }
    }
}

bool staged_judge(StagedPredictions *staged, const TreeEnsemble *ensemble, size_t rounds,
                  double *loss, Error *error)
{
    const size_t sums = ensemble->sum_count;
    if (rounds < staged->done + staged->step && rounds * sums < ensemble->tree_count) {
        return true;
    }
    double zeros[CLASS_LIMIT] = {};
    TreeEnsemble step = *ensemble;
    step.trees += staged->done * sums;
    step.tree_count = (rounds - staged->done) * sums;
    step.ends = &step.tree_count;
    step.variants = 1;
    step.starts = staged->done > 0 ? zeros : step.starts;
    step.unit = staged->done > 0 && step.log_link ? 1 : step.unit;
    staged->done = rounds;

    Validation *validation = staged->input->validation;
    const size_t rows = validation->rows.size;
    const size_t classes = validation->design.data->class_count;
    if (!tree_ensemble_predict(&step, &validation->design, &(Output){staged->latest, 0},
                               staged->input->job, error)) {
        return false;
    }
    if (classes > 0) {
        multiply_odds(staged->predictions, staged->latest, rows, classes);
    } else if (ensemble->log_link) {
        vector_multiply(staged->latest, staged->predictions, staged->predictions, rows);
    } else {
        vector_axpy(1, staged->latest, staged->predictions, rows);
    }
    *loss = validation_judge(validation, staged->predictions);
    return true;
}
