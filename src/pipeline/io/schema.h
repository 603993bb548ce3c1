/* Where another file has a trained model's columns, and how they are to be read. */
#pragma once

#include "data/read/match.h"
#include "data/read/reader.h"
#include "pipeline/io/trained_model.h"

typedef struct Lagged Lagged;

typedef struct {
    const TrainedModel *trained;
    const Reader *reader;
    size_t *fields;      /* [column]: where the file has it, or NO_COLUMN */
    LevelIndex *indexes; /* [column] */
    LevelIndex classes;
    double *missing_shares;      /* [feature]: in training */
    bool has_target, has_weight; /* the second only with the first */
    const Lagged *lagged;        /* for the caller to set, if the model has histories */
} SchemaMatch;

/* Whether a trained column is read from this file. */
static inline bool schema_reads(const SchemaMatch *match, size_t column)
{
    const SchemaColumn *own = &match->trained->columns[column];
    return own->needed || (own->only_weighs ? match->has_weight : match->has_target);
}

/* The names of the columns that a file must have. The caller frees them. */
Strings schema_required_names(const TrainedModel *trained);

/* Finds the columns in the file, and fills in the reader's plan. Free it either way. */
bool schema_match(SchemaMatch *match, const TrainedModel *trained, Reader *reader, Error *error);
void schema_match_free(SchemaMatch *match);
