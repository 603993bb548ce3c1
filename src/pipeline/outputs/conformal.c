#include "pipeline/outputs/conformal.h"

#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

/* A new score exceeds the k-th highest of n with chance k / (n + 1); between two, it interpolates.
 */
bool conformal_quantile(const StageInput *input, const double *scores, double sign, double chance,
                        double *quantile, Error *error)
{
    const size_t count = input->rows.data->rows;
    if (chance * (double)(count + 1) < 1 - 1e-9) {
        return FAIL(error, "interval=%s needs %s rows to learn from, and this fit has %s; lower it",
                    spec_value(input->spec, "interval")->text,
                    number_grouped((size_t)ceil(1 / chance - 1 - 1e-9)).chars,
                    number_grouped(count).chars);
    }
    uint32_t *order = mem_array(count, sizeof *order, error);
    const bool ok = order && sort_order(scores, count, order, error);
    double total = 0;
    for (size_t row = 0; row < count; row++) {
        total += stage_weight(input, row);
    }
    double left = chance * total * (double)(count + 1) / (double)count;
    for (size_t i = 0; ok && i < count && left > 0; i++) {
        const size_t row = order[sign > 0 ? count - 1 - i : i];
        const double score = sign * scores[row], along = left / stage_weight(input, row);
        if (i == 0 || along >= 1) {
            *quantile = score;
        } else if (!isinf(score)) {
            *quantile += along * (score - *quantile);
        }
        left -= stage_weight(input, row);
    }
    free(order);
    return ok;
}
