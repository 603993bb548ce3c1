#include "support/optimality.h"

#include "model/prep/prep.h"

#include <math.h>
#include <stdlib.h>

static double excess_slope(double slope, double weight, double l1)
{
    return weight == 0 ? fabs(slope) - l1 : fabs(slope + copysign(l1, weight));
}

void assert_optimal(const Pipeline *model, const Dataset *data, double l1, double l2,
                    double tolerance)
{
    const Sample all = dataset_all(data);
    const Design design = prep_design(model->prep, data, &all, NULL);
    const size_t sets = model->fitted.coefficient_sets;
    double *residuals = toy_predict(model, data, NULL);
    double *column = mem_small(data->rows, sizeof *column);
    for (size_t i = 0; i < data->rows; i++) {
        if (data->class_count > 0) {
            residuals[i * model->width + (size_t)data->target[i]] -= 1;
        } else {
            residuals[i] -= data->target[i];
        }
        column[i] = 1;
    }
    for (size_t j = 0; j <= design.columns; j++) {
        double size = 1;
        if (j > 0) {
            design_read_column(&design, j - 1, 0, data->rows, column);
            size = hypot(design_column(&design, j - 1)->mean, design_column(&design, j - 1)->sd);
        }
        for (size_t set = 0; set < sets; set++) {
            const double weight = model->fitted.coefficients[set * (design.columns + 1) + j];
            double slope = j > 0 ? l2 * weight : 0;
            for (size_t i = 0; i < data->rows; i++) {
                slope += column[i] * residuals[(i + 1) * model->width - sets + set];
            }
            const double excess = excess_slope(slope, weight, j > 0 ? l1 : 0);
            if (!(excess <= tolerance * size * (double)data->rows)) {
                fail_msg("%s on %zu x %zu: weight %zu of set %zu is %g, with a slope of %g",
                         model->spec->type->name, data->rows, design.columns, j, set, weight,
                         excess);
            }
        }
    }
    free(column);
    free(residuals);
}
