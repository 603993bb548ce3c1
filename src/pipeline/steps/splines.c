/* A natural cubic spline of each number: cubic between its knots, straight beyond them. Column j is
 * the spline that is 0 at the knots up to j and 1 at the rest, so that its coefficient is the
 * curve's rise from knot j to the next, and a penalty on coefficients smooths the curve. */
#include "pipeline/steps/type.h"

#include "data/calendar.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_KNOTS = 3, KNOT_LIMIT = 50 };

static const ParamSpec splines = {
    .name = "splines",
    .kind = PARAM_INTEGER,
    .initial = "none",
    .low = 2,
    .high = KNOT_LIMIT,
    .words = PARAM_WORDS("none"),
    .richer = RICHER_HIGHER,
    .help = "bends each number as a natural cubic spline with this many knots; 2 is a line",
};

typedef struct {
    size_t count;
    double knots[KNOT_LIMIT];
} Spline;

static void choose(const Spec *spec, const Dataset *data, size_t *widths)
{
    const size_t knots = spec_count(spec, splines.name, 0);
    for (size_t f = 0; knots >= LEAST_KNOTS && f < data->feature_count; f++) {
        widths[f] = data->features[f].values && !data->features[f].is_made ? knots - 1 : 0;
    }
}

/* At evenly spaced quantiles, the outer ones a little inside the range (Harrell, 2015). A value
 * that many rows share takes one knot, and the rest are spread over the rows after it. */
static void place_knots(const StepInput *input, const double *values, const uint32_t *order,
                        Spline *spline)
{
    const size_t wanted = spec_count(input->spec, splines.name, 0);
    size_t present = 0;
    double total = 0;
    for (; present < input->data->rows && !isnan(values[order[present]]); present++) {
        total += fit_weight(input->data, &input->sample, order[present]);
    }
    const double margin = total / 4 / (double)wanted;
    double next = margin, passed = 0;
    for (size_t i = 0; i < present && spline->count < wanted; i++) {
        const double value = values[order[i]];
        passed += fit_weight(input->data, &input->sample, order[i]);
        if (passed > next && (i + 1 == present || values[order[i + 1]] > value)) {
            spline->knots[spline->count++] = value;
            next = passed + (total - margin - passed) / (double)MAX(wanted - spline->count, 1);
        }
    }
}

static bool knots_are_sound(const Spline *spline)
{
    bool sound = spline->count >= LEAST_KNOTS && spline->count <= KNOT_LIMIT;
    for (size_t k = 1; sound && k < spline->count; k++) {
        const double whole = spline->knots[spline->count - 1] - spline->knots[0];
        sound = (spline->knots[k] - spline->knots[k - 1]) / whole > 1e-100 && whole > 0;
    }
    return sound;
}

static bool learn(const StepInput *input, const Feature *source, void *state, Error *error)
{
    uint32_t *order = mem_array(input->data->rows, sizeof *order, error);
    const bool ok = order && sort_order(source->values, input->data->rows, order, error);
    if (ok) {
        place_knots(input, source->values, order, state);
    }
    free(order);
    return ok;
}

static size_t width(const void *state)
{
    const Spline *spline = state;
    return knots_are_sound(spline) ? spline->count - 1 : 0;
}

static void name_column(const void *state, const Dataset *, const Feature *source, size_t column,
                        Text *suffix, Feature *)
{
    const double *knots = ((const Spline *)state)->knots + column;
    const int digits = (int)fmin(15, 3 + fmax(0, log10(fabs(knots[0]) / (knots[1] - knots[0]))));
    NumberText ends[2];
    for (size_t end = 0; end < 2; end++) {
        ends[end] = source->is_date && fabs(knots[end]) < 3e6 ? calendar_format(knots[end])
                                                              : number_rounded(knots[end], digits);
    }
    text_add(suffix, "[%s..%s]", ends[0].chars, ends[1].chars);
}

/* A column's second derivatives at the knots, which are 0 at both ends: the usual tridiagonal
 * system, by elimination. */
static void find_bends(const double *gaps, size_t count, size_t column, double *bends)
{
    double pivots[KNOT_LIMIT];
    bends[0] = bends[count - 1] = 0;
    for (size_t k = 1; k + 1 < count; k++) {
        const double factor = k > 1 ? gaps[k - 1] / pivots[k - 1] : 0;
        pivots[k] = 2 * (gaps[k - 1] + gaps[k]) - factor * gaps[k - 1];
        bends[k] =
            6 * ((k == column) / gaps[k] - (k - 1 == column) / gaps[k - 1]) - factor * bends[k - 1];
    }
    for (size_t k = count - 2; k > 0; k--) {
        bends[k] = (bends[k] - gaps[k] * bends[k + 1]) / pivots[k];
    }
}

static bool transform(const void *state, const Feature *source, size_t rows, const Cells *columns,
                      Job *, Error *)
{
    const Spline *spline = state;
    const double *knots = spline->knots;
    const size_t pieces = spline->count - 1;
    double gaps[KNOT_LIMIT] = {}, bends[KNOT_LIMIT][KNOT_LIMIT];
    for (size_t k = 0; k < pieces; k++) {
        gaps[k] = (knots[k + 1] - knots[k]) / (knots[pieces] - knots[0]);
    }
    for (size_t c = 0; c < pieces; c++) {
        find_bends(gaps, spline->count, c, bends[c]);
    }
    for (size_t row = 0; row < rows; row++) {
        const double value = source->values[row];
        size_t k = 0;
        for (size_t inner = 1; inner < pieces; inner++) {
            k += value >= knots[inner];
        }
        /* Beyond the ends, the cubic terms give way to their tangents. */
        const double along = (value - knots[k]) / (knots[k + 1] - knots[k]);
        const double b = along < 0 ? 0 : along > 1 ? 1 : along, a = 1 - b;
        const double size = gaps[k] * gaps[k] / 6;
        const double left = size * (a * a * a - a - (3 * a * a - 1) * (along - b));
        const double right = size * (b * b * b - b + (3 * b * b - 1) * (along - b));
        for (size_t c = 0; c < pieces; c++) {
            const double ramp = c == k ? along : c < k;
            columns[c].values[row] = ramp + left * bends[c][k] + right * bends[c][k + 1];
        }
    }
    return true;
}

static void archive(void *state, const Dataset *, const Feature *source, Archive *bytes, Arena *)
{
    Spline *spline = state;
    archive_size(bytes, &spline->count);
    if (archive_require(bytes, source->values && spline->count <= KNOT_LIMIT)) {
        archive_numbers(bytes, spline->knots, spline->count, sizeof *spline->knots);
    }
}

const StepType splines_step = {
    .name = "splines",
    .params = PARAM_SPECS(&splines),
    .example = "splines=4",
    .state_size = sizeof(Spline),
    .cell_seconds = 6e-8,
    .choose = choose,
    .learn = learn,
    .width = width,
    .name_column = name_column,
    .transform = transform,
    .archive = archive,
};
