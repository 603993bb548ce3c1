/* A fitted model with all that it needs to score another file's rows. */
#pragma once

#include "command/command.h"
#include "pipeline/pipeline.h"

/* A column that the features or the target come from. */
typedef struct {
    Column like; /* without rows: its name, type, format, formula and levels */
    bool needed; /* by a feature, and not just by the target */
} TrainedColumn;

typedef struct {
    double low, high; /* of a number's training values */
    uint8_t *seen;    /* [level]: whether a training row had it */
} TrainedRange;

typedef struct {
    char *markers; /* the training file's na=, or NULL */
    size_t training_rows;
    TrainedColumn *columns; /* a derived one comes after those that it reads */
    size_t column_count, target;
    Dataset shape;        /* without rows; a feature's `column` is a position in `columns` */
    TrainedRange *ranges; /* [feature] */
    const Pipeline *model;
    Pipeline *own_model; /* if it was read from a file */
    Arena arena;
} Trained;

/* The current model, fitted to the rows in use. It borrows from the call. Free it either way. */
bool trained_from_call(Trained *trained, Call *call);

/* Writes it, or reads it into {0}. */
void trained_archive(Trained *trained, Archive *archive);
void trained_free(Trained *trained);
