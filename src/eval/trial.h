/* One task of a study: a path fitted to one split, and scored. */
#pragma once

#include "eval/batches.h"
#include "eval/pass.h"
#include "eval/path.h"

/* Trials of all the rows, in place of a split's number. */
#define TRIAL_WHOLE SIZE_MAX          /* training scores only */
#define TRIAL_EACH_ROW (SIZE_MAX - 1) /* and leave-one-out predictions, by the model's shortcut */

/* What a study needs of its trials beyond their scores. */
typedef struct {
    bool pool;        /* some metric may be undefined on some split */
    bool predictions; /* for every held-out row of every split */
    Batches batches;  /* the rows that need them in any case */
} TrialNeeds;

TrialNeeds study_needs(const Study *study);

/* Start from {0}. With no variants, it was not run. */
typedef struct {
    size_t variants;
    char **failures; /* [variant]: NULL, or why it has no results */
    ScoreRow *train, *test, *novel;
    ScoreTotals *totals; /* [variant]: of the held-out rows */
    Decision *decisions; /* [variant] */
    bool probabilities;
    double seconds;
    size_t train_rows, test_size;
    char *notes; /* a line each, or NULL */

    /* Each is NULL unless it is needed. */
    Row *test_rows;
    uint8_t *duplicated; /* [test row] */
    size_t predicted_size;
    Row *predicted_rows; /* all the test rows, or the batched ones */
    double *predictions; /* [variant][predicted row][width] */
    double *bounds;      /* [variant][low, high][predicted row] */
    double *inspected;
    Arena arena;
} Trial;

/* Of the predicted rows. */
Predicted trial_predicted(const Trial *trial, size_t variant, const Dataset *data);

/* Fails only if it is stopped or memory runs out; a model's own failure is a result. */
bool trial_run(Trial *trial, const Study *study, const Path *path, size_t split,
               const TrialNeeds *needs, Job *job, Error *error);

/* Empty ones, for as many variants as it has. */
bool trial_make_totals(Trial *trial, const Dataset *data);

/* Writes it, or reads it into {0}. */
bool trial_archive(Trial *trial, const Study *study, Archive *archive, Error *error);
void trial_free(Trial *trial);
