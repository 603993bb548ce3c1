/* A fitted pipeline with its schema: all that it takes to predict for another file's rows. */
#pragma once

#include "data/dataset_build.h"
#include "data/window.h"
#include "pipeline/pipeline.h"

/* A column that the features or the target come from. */
typedef struct {
    Column like;      /* without rows: its name, type, format, formula and levels */
    bool needed;      /* to predict, and not just to score */
    bool only_weighs; /* scores can do without it */
    bool past_only;   /* features need it of earlier rows alone, so a file may lack it */
} SchemaColumn;

typedef struct {
    double low, high; /* of a number's training values */
    uint8_t *seen;    /* [level]: whether a training row had it */
} FeatureDomain;

typedef struct {
    char *markers; /* the training file's na=, or NULL */
    size_t training_rows;
    SchemaColumn *columns; /* a derived one comes after those that it reads */
    size_t column_count, target;
    size_t weight, exposure; /* or NO_COLUMN */
    Dataset shape;           /* without rows; a feature's `column` is a position in `columns` */
    FeatureDomain *domains;  /* [feature] */
    Histories histories;     /* see history.h; there are none unless a formula looks back */
    const Pipeline *pipeline;
    Pipeline *own_pipeline; /* if it was read from a file */
    Arena arena;
} TrainedModel;

/* `pipeline` was fitted to all of `data`, which is from `table` and has this target.
 * It borrows from all three. Free it either way. */
bool trained_model_init(TrainedModel *trained, const Pipeline *pipeline, const Dataset *data,
                        const Table *table, const Target *target, Error *error);

/* Writes it, or reads it into {0}. */
void trained_model_archive(TrainedModel *trained, Archive *archive);
void trained_model_free(TrainedModel *trained);
