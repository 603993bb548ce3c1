/* What `predict` says of the history that a model's lags found. */
#pragma once

#include "eval/predict_file.h"
#include "report/report.h"

/* Adds nothing for a model without lags. */
void report_history(Report *report, const SchemaMatch *match, const FilePredictions *result);
