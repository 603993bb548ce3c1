/* The end of the training rows, which a model with lags keeps for new rows to look back at. */
#pragma once

#include "pipeline/io/trained_model.h"

/* `rows` are all that the table's lags could see: open ones, whatever the filter. */
bool history_keep(TrainedModel *trained, const Table *table, const Sample *rows, Error *error);

/* Comes after the columns, the features and the target. */
void history_archive(TrainedModel *trained, Archive *archive);

/* The model's columns as a table without rows, for tracing formulas. Free its `columns`. */
Table history_schema_table(const TrainedModel *trained);
