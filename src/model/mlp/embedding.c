/* A level's weights are its row of the table. A number's are a slope, which applies throughout, and
 * then the rise across each bin, counted from the middle knot: so it starts as a straight line, and
 * neighbouring knots stay close. */
#include "model/mlp/embedding.h"

#include "base/random.h"
#include "num/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { QUANTILE_ROWS = 4096 };

static bool is_indicator_of(const Design *design, size_t column, size_t feature)
{
    return column < design->columns && design_column(design, column)->kind == DESIGN_INDICATOR &&
           design_column(design, column)->feature == feature;
}

bool embedding_start(Embedding *embedding, const Design *design, size_t size, Arena *arena,
                     Error *error)
{
    *embedding =
        (Embedding){size, .features = ARENA_ZEROED(arena, EmbeddedFeature, design->columns)};
    if (!arena_ok(arena, error)) {
        return false;
    }
    for (size_t column = 0; column < design->columns;) {
        size_t indicators = 0;
        while (
            is_indicator_of(design, column + indicators, design_column(design, column)->feature)) {
            indicators++;
        }
        /* The last row is for a level that has no indicator. */
        embedding->features[embedding->feature_count++] =
            (EmbeddedFeature){.column = column, .indicators = indicators, .rows = indicators + 1};
        column += MAX(indicators, 1);
    }
    return true;
}

static void number_rows(Embedding *embedding)
{
    for (size_t f = 0; f < embedding->feature_count; f++) {
        embedding->features[f].first_row = embedding->rows;
        embedding->rows += embedding->features[f].rows;
    }
}

/* The smooth clipping of Holzmüller, Grinsztajn and Steinwart (2024): within 3 of 0. */
static float clipped(const EmbeddedFeature *feature, double value)
{
    const double z = fmin(fmax((value - feature->centre) / feature->spread, -1e9), 1e9);
    return (float)(z / sqrt(1 + z * z / 9));
}

/* The spread is the sd for a normal column, but heeds outliers less. */
static void place_knots(EmbeddedFeature *feature, const double *sorted, size_t count, size_t bins)
{
    feature->centre = sorted[count / 2];
    for (size_t i = 0; i < count; i++) {
        feature->spread += 1.25 * fabs(sorted[i] - feature->centre) / (double)count;
    }
    feature->spread = isnormal(feature->spread) ? feature->spread : 1;
    feature->knots[0] = clipped(feature, sorted[0]);
    for (size_t bin = 1; bin <= bins; bin++) {
        const float knot = clipped(feature, sorted[bin * (count - 1) / bins]);
        feature->knots[feature->rows] = knot;
        feature->rows += knot > feature->knots[feature->rows - 1];
    }
}

/* Of a long column, evenly spaced cells and the two extremes serve. */
static size_t thin_out(double *values, size_t count)
{
    if (count <= QUANTILE_ROWS) {
        return count;
    }
    double least = values[0];
    double greatest = values[0];
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, values[i]);
        greatest = MAX(greatest, values[i]);
    }
    for (size_t i = 0; i < QUANTILE_ROWS; i++) {
        values[i] = values[i * count / QUANTILE_ROWS];
    }
    values[0] = least;
    values[QUANTILE_ROWS - 1] = greatest;
    return QUANTILE_ROWS;
}

bool embedding_place_knots(Embedding *embedding, const Design *design, size_t bins, Arena *arena,
                           Error *error)
{
    const size_t rows = design->sample.size;
    double *values = mem_array(rows, sizeof *values, error);
    bool ok = values != nullptr;
    for (size_t f = 0; ok && f < embedding->feature_count; f++) {
        EmbeddedFeature *feature = &embedding->features[f];
        if (feature->indicators > 0) {
            continue;
        }
        design_read_column(design, feature->column, 0, rows, values);
        const size_t count = thin_out(values, rows);
        feature->knots = ARENA_ARRAY(arena, float, bins + 1);
        ok = job_check(design->job, error) && arena_ok(arena, error) &&
             sort_doubles(values, count, error);
        if (ok) {
            place_knots(feature, values, count, bins);
        }
    }
    free(values);
    number_rows(embedding);
    return ok;
}

void embedding_archive(Embedding *embedding, Archive *archive, Arena *arena)
{
    for (size_t f = 0; f < embedding->feature_count; f++) {
        EmbeddedFeature *feature = &embedding->features[f];
        if (feature->indicators > 0) {
            continue;
        }
        archive_size(archive, &feature->rows);
        archive_double(archive, &feature->centre);
        archive_double(archive, &feature->spread);
        archive_require(archive, feature->rows >= 1 && feature->rows <= EMBEDDING_BIN_LIMIT + 1);
        ARCHIVE_ARRAY(archive, arena, feature->knots, feature->rows);
        archive_require(archive, feature->knots != nullptr);
    }
    if (archive->reading) {
        number_rows(embedding);
    }
}

/* Past the last knot at either end, a number has that knot's vector. */
static float locate_number(const EmbeddedFeature *feature, double value)
{
    const float z = clipped(feature, value);
    const float *knots = feature->knots;
    size_t bin = 0;
    for (size_t knot = 1; knot < feature->rows; knot++) {
        bin += knots[knot] <= z;
    }
    const float share =
        bin + 1 < feature->rows ? (z - knots[bin]) / (knots[bin + 1] - knots[bin]) : 0;
    return (float)bin + (share > 0 ? MIN(share, 1) : 0);
}

void embedding_locate(const Embedding *embedding, const double *cells, size_t rows, size_t columns,
                      float *positions)
{
    for (const double *row = cells; rows-- > 0; row += columns) {
        for (size_t f = 0; f < embedding->feature_count; f++) {
            const EmbeddedFeature *feature = &embedding->features[f];
            size_t level = 0;
            while (level < feature->indicators && row[feature->column + level] < 0.5) {
                level++;
            }
            *positions++ =
                feature->knots ? locate_number(feature, row[feature->column]) : (float)level;
        }
    }
}

/* Small, so that a feature comes to matter only as far as the gradient says that it does. */
void embedding_initialise(const Embedding *embedding, uint64_t seed, float *weights)
{
    Rng rng = {seed};
    for (size_t f = 0; f < embedding->feature_count; f++) {
        const EmbeddedFeature *feature = &embedding->features[f];
        const size_t drawn = MAX(feature->indicators, 1) * embedding->size;
        for (size_t i = 0; i < feature->rows * embedding->size; i++) {
            *weights++ = i >= drawn ? 0 : rng_next(&rng) >> 63 ? 0.1F : -0.1F;
        }
    }
}

/* Row r > 0 of a number's weights is the rise from knot r - 1 to knot r. */
ALWAYS_INLINE void tabulate_number(const EmbeddedFeature *feature, size_t size,
                                   const float *restrict weights, float *restrict table)
{
    const size_t middle = feature->rows / 2;
    float risen[EMBEDDING_SIZE_LIMIT] = {};
    for (size_t row = 1; row <= middle; row++) {
        for (size_t e = 0; e < size; e++) {
            risen[e] -= weights[row * size + e];
        }
    }
    for (size_t row = 0; row < feature->rows; row++) {
        for (size_t e = 0; e < size; e++) {
            risen[e] += row > 0 ? weights[row * size + e] : 0;
            table[row * size + e] = risen[e] + weights[e] * feature->knots[row];
        }
    }
}

ALWAYS_INLINE void look_up(const Embedding *embedding, size_t size, const float *weights,
                           const float *positions, size_t rows, float *restrict table,
                           float *restrict vectors)
{
    const size_t count = embedding->feature_count;
    memcpy(table, weights, embedding_weight_count(embedding) * sizeof *table);
    memset(table + embedding_weight_count(embedding), 0, size * sizeof *table);
    for (size_t f = 0; f < count; f++) {
        const EmbeddedFeature *feature = &embedding->features[f];
        float *own = table + feature->first_row * size;
        if (feature->knots) {
            tabulate_number(feature, size, weights + feature->first_row * size, own);
        }
        for (size_t cell = f; cell < rows * count; cell += count) {
            const int row = (int)positions[cell];
            const float share = positions[cell] - (float)row;
            const float *below = own + (size_t)row * size;
#pragma omp simd
            for (size_t e = 0; e < size; e++) {
                vectors[cell * size + e] = below[e] + share * (below[size + e] - below[e]);
            }
        }
    }
}

/* The transpose of tabulate_number(). */
ALWAYS_INLINE void add_number_gradient(const EmbeddedFeature *feature, size_t size,
                                       const float *restrict table, float *restrict gradient)
{
    const size_t middle = feature->rows / 2;
    float above[EMBEDDING_SIZE_LIMIT] = {};
    for (size_t row = feature->rows; row-- > 0;) {
        for (size_t e = 0; e < size; e++) {
            above[e] += table[row * size + e];
            gradient[e] += table[row * size + e] * feature->knots[row];
            gradient[row * size + e] += row > 0 ? above[e] : 0;
        }
    }
    for (size_t row = 1; row <= middle; row++) {
        for (size_t e = 0; e < size; e++) {
            gradient[row * size + e] -= above[e];
        }
    }
}

ALWAYS_INLINE void add_gradient(const Embedding *embedding, size_t size, const float *positions,
                                const float *restrict slopes, size_t rows, float *restrict table,
                                float *restrict gradient)
{
    const size_t count = embedding->feature_count;
    const EmbeddedFeature *features = embedding->features;
    memset(table, 0, (embedding_weight_count(embedding) + size) * sizeof *table);
    for (size_t cell = 0; cell < rows * count;) {
        for (size_t f = 0; f < count; f++, cell++) {
            const int row = (int)positions[cell];
            const float share = positions[cell] - (float)row;
            float *below = table + (features[f].first_row + (size_t)row) * size;
#pragma omp simd
            for (size_t e = 0; e < size; e++) {
                below[e] += (1 - share) * slopes[cell * size + e];
                below[size + e] += share * slopes[cell * size + e];
            }
        }
    }
    for (size_t f = 0; f < count; f++) {
        const size_t first = features[f].first_row * size;
        if (features[f].knots) {
            add_number_gradient(&features[f], size, table + first, gradient + first);
        }
        for (size_t i = first; i < first + features[f].indicators * size; i++) {
            gradient[i] += table[i];
        }
    }
}

/* Each is compiled apart for the usual sizes, whose vectors are single instructions. */
#define AT_EACH_SIZE(function, embedding, ...)                                                     \
    ((embedding)->size == 1   ? function(embedding, 1, __VA_ARGS__)                                \
     : (embedding)->size == 2 ? function(embedding, 2, __VA_ARGS__)                                \
     : (embedding)->size == 4 ? function(embedding, 4, __VA_ARGS__)                                \
                              : function(embedding, (embedding)->size, __VA_ARGS__))

VECTORISED void embedding_forward(const Embedding *embedding, const float *weights,
                                  const float *positions, size_t rows, float *table, float *vectors)
{
    AT_EACH_SIZE(look_up, embedding, weights, positions, rows, table, vectors);
}

VECTORISED void embedding_backward(const Embedding *embedding, const float *positions,
                                   const float *slopes, size_t rows, float *table, float *gradient)
{
    AT_EACH_SIZE(add_gradient, embedding, positions, slopes, rows, table, gradient);
}
