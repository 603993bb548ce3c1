/* From a table to a dataset: the rows in use, their features, the target and the structure. */
#pragma once

#include "base/job.h"
#include "base/text.h"
#include "data/structure.h"

typedef struct {
    size_t column; /* NO_COLUMN if the table has no usable one */
    Task task;
    char *positive; /* NULL for the class that says yes, or else the rarer */
    Transform transform;
    Costs costs;
    size_t weight, exposure; /* columns, or NO_COLUMN */
} Target;

static inline Target target_of(size_t column, Task task)
{
    return (Target){.column = column, .task = task, .weight = NO_COLUMN, .exposure = NO_COLUMN};
}

bool target_equal(const Target *a, const Target *b);

/* Refuses a transform that a target with this least value cannot take. */
bool target_check_transform(Transform transform, const char *name, double least, Error *error);

/* Refuses a column of weights or of exposures, as `role` says, unless it is of numbers that are
 * not negative on these rows. */
bool target_check_weights(const Column *column, const Sample *rows, const char *role, Error *error);

/* Of two classes with these names and sizes, the one that says yes; else the rarer. */
size_t target_default_positive(char *const names[2], const size_t sizes[2]);

typedef struct {
    const Table *table;
    const bool *is_feature; /* [column]; at least one is */
    const Target *target;
    const Column *filter; /* rows where it is 1 pass; or NULL */
    const Column *sealed; /* rows where it is 1 are left out; or NULL */
    bool drop_incomplete; /* leaves out the rows that lack a numeric feature */
    Structure structure;
    size_t part_column; /* the scheme's column=, or NO_COLUMN */
} DatasetRequest;

/* `notes` learns how many rows were left out, and why. The dataset borrows from the table. */
Dataset *dataset_build(const DatasetRequest *request, Strings *notes, Job *job, Error *error);
