/* What several kinds of plot do alike. */
#pragma once

#include "command/plotting/kinds.h"
#include "command/plotting/variable.h"
#include "eval/scorer.h"

/* A series with copies of `x` and `y`. Without `x`, it is 0, 1, 2... */
Series *add_copy(Call *call, Plot *plot, const char *name, SeriesShape shape, SeriesRole role,
                 const double *x, const double *y, size_t count);

/* A straight guide from (x.low, y.low) to (x.high, y.high), which does not stretch the y axis. */
bool add_guide(Call *call, Plot *plot, const char *name, PlotRange x, PlotRange y);

/* The rows as points: a series for each class, or one named `data`. */
bool add_rows(Call *call, Plot *plot, const Dataset *data, const double *x, const double *y);

enum { CURVE_CLASS_LIMIT = 8 };

/* The classes that get a curve: the positive one of two, else the commonest. Returns how many. */
size_t curve_classes(Call *call, const Dataset *data, size_t classes[CURVE_CLASS_LIMIT]);

/* The line for one of those classes: the model's own where it is the only one. */
Series *add_class_line(Call *call, Plot *plot, const Dataset *data, const char *name, size_t class,
                       size_t count);

/* The rows that were held out, with their predictions. Fills {0}; free its arena either way. */
struct HeldOut {
    const Dataset *data;
    const Evaluation *evaluation;
    Row *rows; /* of the dataset */
    size_t count;
    Arena arena;
};

bool held_out_read(Call *call, HeldOut *held);

/* Of the i-th of those rows: its target, and its prediction or its scores for the classes. */
static inline double held_out_target(const HeldOut *held, size_t i)
{
    return held->data->target[held->rows[i]];
}

static inline const double *held_out_scores(const HeldOut *held, size_t i)
{
    return held->evaluation->held_out + held->rows[i] * dataset_width(held->data);
}

static inline size_t held_out_class(const HeldOut *held, size_t i)
{
    const Predicted row = evaluation_held_out(held->evaluation, held->data, held->rows[i]);
    return decision_class(&row.decision, row.scores, held->data->class_count);
}

/* Of two classes: the mean over those rows, or NaN for scores that only rank and have none. */
double held_out_threshold(const HeldOut *held);

/* Appends ", threshold 0.1: cost 0.29", as far as there are such. */
void held_out_describe_decisions(const HeldOut *held, Text *text);

/* Reads them, draws, and frees them. */
bool draw_held_out(Call *call, size_t column,
                   bool (*draw)(Call *call, HeldOut *held, size_t column));
