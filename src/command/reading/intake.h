/* Where another file has a trained model's columns, and how they are to be read. */
#pragma once

#include "command/reading/trained.h"
#include "data/read/match.h"
#include "data/read/reader.h"

typedef struct {
    const Trained *trained;
    const Reader *reader;
    size_t *fields;      /* [column]: where the file has it, or NO_COLUMN */
    LevelIndex *indexes; /* [column] */
    LevelIndex classes;
    double *missing_shares; /* [feature]: in training */
    bool has_target;
} Intake;

/* The names of the columns that a file must have. The caller frees them. */
Strings intake_names(const Trained *trained);

/* Finds the columns in the file, and fills in the reader's plan. Free it either way. */
bool intake_start(Intake *intake, const Trained *trained, Reader *reader, Error *error);
void intake_free(Intake *intake);
