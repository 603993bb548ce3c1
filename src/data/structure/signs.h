/* The signs of each structure in a sample of a table's rows. */
#pragma once

#include "data/distinct.h"
#include "data/structure.h"

/* Random rows that have a target, in random order. */
typedef struct {
    const Table *table;
    size_t target;
    Task task;
    const Row *rows;
    size_t size;
    double share; /* of all such rows */
} RowSample;

static inline uint64_t sample_key(const RowSample *sample, const Column *column, size_t i)
{
    return distinct_cell_key(column, sample->rows[i]);
}

/* What a column's name says that it holds. */
typedef enum {
    NAMES_NOTHING,
    NAMES_SUBJECT_ID, /* id, patient_id, UserNo */
    NAMES_SUBJECT,    /* patient, speaker: but a subject may be algebra */
    NAMES_OTHER_ID,   /* session_id */
    NAMES_CATEGORY,   /* shop, district_id: new rows usually have the same ones */
    NAMES_ORIGIN,     /* birth_date, built: a trait of the thing, not when it was seen */
    NAMES_DATE,       /* date, timestamp */
    NAMES_PERIOD,     /* year, week: but these may be traits too */
    NAMES_TIME,       /* time, created_at, order_date: but these may be durations */
} NameSign;

NameSign name_sign(const char *name);

/* The share of the rows that are copies; 0 where chance could explain them. */
bool sample_find_duplicates(const RowSample *sample, double *share, Error *error);

/* A column that the target is not independent along or within, and about how much of the target's
 * variance random splits would leak by it. */
typedef struct {
    size_t column; /* or NO_COLUMN */
    double leak;
    double repeats; /* of a column of subjects: the share of rows whose level came before */
} Dependency;

bool sample_find_time(const RowSample *sample, Dependency *time, Error *error);

/* The likeliest column for each kind of evidence. */
typedef struct {
    Dependency named, alike, doubtful;
} Subjects;

bool sample_find_subjects(const RowSample *sample, bool copies, Subjects *subjects, Error *error);
