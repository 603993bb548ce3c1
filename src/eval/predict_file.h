/* Streams a file through a trained model: blocks are predicted in parallel, then written, counted
 * and scored in order. */
#pragma once

#include "data/read/raw_column.h"
#include "eval/metric.h"
#include "pipeline/io/schema.h"

enum { PREVIEW_ROWS = 10 };

/* Past so many rows, the metrics that would need all of them in memory are given up. */
enum { RANKED_CELL_LIMIT = 20000000 };

typedef struct {
    size_t line;
    double prediction;             /* or its class's number */
    double probability, low, high; /* NaN where the model has none */
} PreviewRow;

/* The rows for which some lag found nothing, with the first few runs of their lines. */
typedef struct {
    size_t rows, run_count;
    size_t runs[5][2]; /* first and last line */
    bool in_run;
} NoHistory;

typedef struct {
    NoHistory no_history;
    size_t rows, unseen, outside, new_classes;
    size_t imputed;          /* rows that lack a feature which training lacked far less often */
    size_t unexposed;        /* rows with no exposure, and so no prediction */
    size_t *novel;           /* [feature]: unseen or outside cells */
    Conversion *conversions; /* [column] */
    size_t *missing;         /* [column]: invalid cells included */
    size_t column_count;

    size_t scored; /* rows with a target, and no weight or exposure of 0 */
    double scores[METRIC_LIMIT];
    bool ranks_dropped;

    PreviewRow preview[PREVIEW_ROWS];
} FilePredictions;

/* `stream` may be NULL. Free the result either way. */
bool predict_file(FilePredictions *result, const SchemaMatch *match, Reader *reader, FILE *stream,
                  Strings *notes, Job *job, Error *error);
void file_predictions_free(FilePredictions *result);
