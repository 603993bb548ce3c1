#include "pipeline/io/missing_shift.h"

#include <math.h>

/* For a share that a model file does not record. */
static const double assumed_share = 0.2;

static double share_of(const Feature *feature, size_t rows)
{
    size_t missing = 0;
    for (size_t row = 0; row < rows; row++) {
        missing += feature->values ? isnan(feature->values[row]) != 0
                                   : feature->codes[row] == CODE_MISSING;
    }
    return (double)missing / (double)rows;
}

double *missing_shares(const TrainedModel *trained)
{
    double *shares = mem_small(trained->shape.feature_count, sizeof *shares);
    for (size_t f = 0; f < trained->shape.feature_count; f++) {
        const Feature *feature = &trained->shape.features[f];
        if (feature->has_missing) {
            shares[f] = trained->own_pipeline ? NAN : share_of(feature, trained->training_rows);
        }
    }
    return shares;
}

/* Twice the share and five points more, or half way to all rows; and beyond what chance gives. */
bool missing_has_risen(double trained_share, size_t missing, size_t rows)
{
    const double share = isnan(trained_share) ? assumed_share : trained_share;
    const double bound = share == 0 ? 0 : fmin(2 * share + 0.05, (1 + share) / 2);
    const double sd = sqrt((double)rows * share * (1 - share));
    return (double)missing > fmax(bound * (double)rows, share * (double)rows + 3 * sd);
}
