/* Whether a model over- or underfits, found by refitting it simpler and richer. */
#pragma once

#include "eval/interval.h"
#include "eval/signal.h"
#include "eval/sweep.h"

typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_NO_SIGNAL,
    VERDICT_OVERFIT,
    VERDICT_UNDERFIT,
    VERDICT_BALANCED
} Verdict;

/* Positions among the candidates. The other settings follow. */
enum { DIAGNOSED_BASELINE, DIAGNOSED_HALVED, DIAGNOSED_CURRENT };

/* Start from {0}, which is inconclusive. */
typedef struct {
    Verdict verdict;
    bool naive; /* the baseline is a forecast other than the mean */
    const Metric *metric;
    size_t tried; /* settings; without any, nothing below is set */
    size_t best;

    SignalTest signal;
    Contrast gain;      /* of the best over the current model, allowing for the choice */
    Contrast more_rows; /* of the current model over itself on half the rows */

    Study study;
    SplitPlan *plan;
    Candidates candidates;
    Evaluations results;
} Diagnosis;

const Score *diagnosis_score(const Diagnosis *diagnosis, size_t position);
void diagnosis_free(Diagnosis *diagnosis);

const char *verdict_name(Verdict verdict);

bool diagnosis_has_enough_rows(const Dataset *data);
bool diagnosis_tries_degrees(const Spec *spec);

/* The study gives the data, splits and hooks. */
bool diagnose(const Study *base, const Spec *spec, const Metric *metric, Diagnosis *diagnosis,
              Job *job, Error *error);
