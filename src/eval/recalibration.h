/* Whether a classifier's probabilities would be better calibrated, found by refitting it so. */
#pragma once

#include "eval/study.h"

typedef struct {
    double before, after; /* the logloss to expect */
} Recalibration;

/* On the study's data and splits. True if calibrate=sigmoid is reliably and usefully better. */
bool recalibration_try(const Study *base, const Spec *spec, Recalibration *result, Job *job);
