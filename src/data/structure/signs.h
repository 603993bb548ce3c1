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
    NAMES_BIRTH,
    NAMES_DATE,
    NAMES_PERIOD, /* year, time: but these may be an age or a duration */
} NameSign;

NameSign name_sign(const char *name);

bool sample_has_copies(const RowSample *sample, bool *copies, Error *error);

/* The column along which the target depends most clearly on its neighbours; else NO_COLUMN. */
bool sample_find_time(const RowSample *sample, size_t *column, Error *error);

/* The likeliest column for each kind of evidence; else NO_COLUMN. */
typedef struct {
    size_t named, alike, doubtful;
} Subjects;

bool sample_find_subjects(const RowSample *sample, bool copies, Subjects *subjects, Error *error);
