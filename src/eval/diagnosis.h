/* Whether a model over- or underfits, found by refitting it simpler and richer. */
#pragma once

#include "eval/interval.h"

typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_NO_SIGNAL,
    VERDICT_OVERFIT,
    VERDICT_UNDERFIT,
    VERDICT_BALANCED
} Verdict;

typedef struct {
    Verdict verdict;
    size_t tried;   /* settings */
    size_t repeats; /* of the scheme, behind the figures */
    Spec *best;     /* NULL if nothing was fitted */

    /* Test scores, but for `train` and `novel`, which are the current model's. */
    double current, train, novel, best_score, baseline;
    size_t twin_rows;

    Contrast gain;      /* of the best over the current model */
    Contrast signal;    /* of the best over the baseline */
    Contrast more_rows; /* of the current model over itself on half the rows */
} Diagnosis;

const char *verdict_name(Verdict verdict);

bool diagnosis_has_enough_rows(const Dataset *data);
bool diagnosis_tries_degrees(const Spec *spec);

/* The study gives the data, splits and hooks. The caller frees `best`. */
bool diagnose(const Study *study, const Spec *spec, const Metric *metric, Diagnosis *diagnosis,
              Job *job, Error *error);
