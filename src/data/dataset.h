/* The rows in use, as models see them: features and a target, numbered from 0 in file order. */
#pragma once

#include "base/memory.h"
#include "data/table.h"

typedef enum { TASK_REGRESSION, TASK_CLASSIFICATION } Task;

enum { CLASS_LIMIT = 1000 };

/* What models fit in place of the target. */
typedef enum { TRANSFORM_NONE, TRANSFORM_LOG, TRANSFORM_LOG1P } Transform;

extern const char *const transform_names[]; /* NULL-ended */

/* From a response back to the target's units. */
double transform_invert(Transform transform, double response);

/* Of the two kinds of mistake between two classes; both 0 where none are set. */
typedef struct {
    double false_alarm, miss;
} Costs;

static inline bool costs_are_set(const Costs *costs)
{
    return costs->false_alarm + costs->miss > 0;
}

/* The probability at which both answers cost the same. */
static inline double costs_break_even(const Costs *costs)
{
    return costs->false_alarm / (costs->false_alarm + costs->miss);
}

typedef struct {
    const char *name;
    size_t column;        /* in the table, or NO_COLUMN */
    const double *values; /* of a number or date (NaN is missing), else NULL */
    const int32_t *codes; /* of a category (or CODE_MISSING, CODE_UNSEEN), else NULL */
    char *const *levels;
    size_t level_count;
    bool has_missing; /* false is a promise */
    bool is_date;     /* its values are days since 1970 */
    bool is_text;     /* its levels are free text, and other rows may come with others */
    bool is_made;     /* by a step of the pipeline, from another feature */
} Feature;

/* A place for each level of a category, after those of an unseen and a missing one. */
static inline size_t level_slot(int32_t code)
{
    return (size_t)(code - CODE_UNSEEN);
}

static inline size_t level_slots(const Feature *feature)
{
    return feature->level_count + level_slot(0);
}

typedef struct Timeline Timeline;

/* It borrows from its table where it can. A copy of the struct with other `features` is a valid
 * dataset to predict on; only the original is freed. */
typedef struct {
    size_t rows, feature_count;
    const Feature *features;
    const Row *table_rows; /* where each row is in the table; NULL if that is its own number */

    Task task;
    const char *target_name;
    const double *target;   /* in its own units, or a class's number; NULL for new rows */
    const double *response; /* what models fit: `target`, transformed */
    Transform transform;
    char *const *classes; /* in sort order */
    size_t class_count;   /* 0 for regression */
    size_t positive;      /* the positive class, of two */
    Costs costs;

    /* Each is positive, or NULL without it. A weight counts in fits and in scores. With an
     * exposure, the response is a rate, and a prediction is a rate times the exposure. */
    const double *weights, *exposure;
    const double *fit_weights; /* their product */
    double fit_scale;          /* of those. A fit sets it so that its rows weigh 1 on average. */
    double deviance_power, pinball_quantile; /* of those metrics; 0 for the usual 1 and 0.5 */

    /* From the structure and the scheme's column=; each NULL without it. Inner splits and bags
     * respect the first two. */
    const int32_t *groups; /* from 0 to group_count-1 */
    size_t group_count;
    const double *times;  /* ranks: how many of the rows in use are earlier */
    size_t gap;           /* rows to leave out before the held-out ones, under time */
    const int32_t *parts; /* from 0 to part_count-1, in sort order, or CODE_MISSING */
    char *const *part_names;
    size_t part_count;
    const Timeline *timeline; /* for naive forecasts; a subset has none */

    Arena arena;
} Dataset;

/* Rows of a dataset. A row with a count of 3 acts exactly as three copies of it would. */
typedef struct {
    const Row *rows;        /* ascending and distinct; NULL means 0 to size-1 */
    const uint32_t *counts; /* each at least 1; NULL means once each */
    size_t size;
} Sample;

static inline size_t sample_row(const Sample *sample, size_t i)
{
    return sample->rows ? sample->rows[i] : i;
}

static inline uint32_t sample_count(const Sample *sample, size_t i)
{
    return sample->counts ? sample->counts[i] : 1;
}

static inline size_t sample_total(const Sample *sample)
{
    size_t total = sample->counts ? 0 : sample->size;
    for (size_t i = 0; sample->counts && i < sample->size; i++) {
        total += sample->counts[i];
    }
    return total;
}

/* What a row counts for in a score, or in anything that is learned from predictions. */
static inline double dataset_weight(const Dataset *data, size_t row)
{
    return data->weights ? data->weights[row] : 1;
}

static inline double dataset_exposure(const Dataset *data, size_t row)
{
    return data->exposure ? data->exposure[row] : 1;
}

/* What the sample's i-th row counts for in a fit to the response: count * weight * exposure. Within
 * a fit their total is about its rows, so that a limit in rows keeps its meaning. */
static inline double fit_weight(const Dataset *data, const Sample *sample, size_t i)
{
    return sample_count(sample, i) *
           (data->fit_weights ? data->fit_scale * data->fit_weights[sample_row(sample, i)] : 1);
}

static inline bool fit_is_weighted(const Dataset *data, const Sample *sample)
{
    return sample->counts || data->fit_weights;
}

double fit_weight_total(const Dataset *data, const Sample *sample);

/* What to multiply a penalty on a sum over rows by, for it to act against the weights as given. */
static inline double fit_penalty_scale(const Dataset *data)
{
    return data->fit_weights ? data->fit_scale : 1;
}

/* Multiplies the rates that a model predicts for the sample's rows by their exposures. */
void dataset_expose(const Dataset *data, const Sample *sample, double *rates);

/* The share of equal rows that would give a mean as precise as the weighted one (Kish). */
double dataset_effective_share(const Dataset *data);

/* At most so many of its rows, evenly spaced. Check the arena before using it. */
Sample sample_thinned(const Sample *sample, size_t most, Arena *arena);

static inline Sample dataset_all(const Dataset *data)
{
    return (Sample){.size = data->rows};
}

static inline size_t dataset_table_row(const Dataset *data, size_t row)
{
    return data->table_rows ? data->table_rows[row] : row;
}

/* How many things a split deals out: groups where there are any, else rows. */
static inline size_t dataset_units(const Dataset *data)
{
    return data->groups ? data->group_count : data->rows;
}

/* Numbers in one row's prediction: 1, or a score for each class. */
static inline size_t dataset_width(const Dataset *data)
{
    return MAX(data->class_count, 1);
}

/* The first class with the highest score. */
static inline size_t predicted_class(const double *scores, size_t class_count)
{
    size_t best = 0;
    double highest = scores[0];
    for (size_t c = 1; c < class_count; c++) {
        const size_t leader = c & -(size_t)(scores[c] > highest); /* a branch would be a guess */
        best = MAX(best, leader);
        highest = MAX(scores[c], highest);
    }
    return best;
}

/* Neighbouring rows, which a draw with replacement takes together: about sqrt(n) blocks of a sample
 * that has times. */
typedef struct {
    double first, length;
    size_t count;
} TimeBlocks;

TimeBlocks time_blocks(const Dataset *data, const Sample *sample);

static inline size_t time_block_of(const TimeBlocks *blocks, double time)
{
    return MIN((size_t)((time - blocks->first) / blocks->length), blocks->count - 1);
}

/* Frees the arena and the struct. NULL is allowed. */
void dataset_free(Dataset *data);

/* The rows of each class. The caller frees them. */
size_t *dataset_class_sizes(const Dataset *data);

/* The sample's cells of a column, once each; NULL of NULL. Check the arena before using them. */
double *sample_values(const Sample *sample, const double *values, Arena *arena);
int32_t *sample_codes(const Sample *sample, const int32_t *codes, Arena *arena);
/* The same task and classes, for the caller to give `features` and whatever else goes by row. */
Dataset dataset_blank(const Dataset *data, size_t rows);
/* Gives such a dataset the sample's weights and exposures, from its own arena. Check that. */
void dataset_pick_weights(Dataset *subset, const Dataset *data, const Sample *sample);
/* A dataset of the sample's rows, once each and in any order. It borrows names and levels. */
Dataset *dataset_subset(const Dataset *data, const Sample *sample, Error *error);

/* Numbers the rows so that those with the same features and target, if there is one, share a
 * number. */
bool dataset_duplicates(const Dataset *data, int32_t *numbers, size_t *distinct, Error *error);
