/* Gives a column its type, from all of its cells, and says what the user should know of that. */
#pragma once

#include "base/job.h"
#include "data/read/evidence.h"
#include "data/read/raw_column.h"

typedef enum {
    REMARK_INVALID_CELLS,
    REMARK_LEFT_AS_TEXT,
    REMARK_DECIMAL_MARK,
    REMARK_DATE_ORDER,
    REMARK_ALIKE_LEVELS,
    REMARK_PERCENT,
    REMARK_CURRENCIES,
    REMARK_UNITS,
    REMARK_MIXED_UNITS,
    REMARK_FLAGS,
    REMARK_CHOICES,
    REMARK_ROUNDED,
    REMARK_ZONES,
    REMARK_KINDS
} RemarkKind;

/* About one column. Start from {0}. */
typedef struct {
    char *texts[REMARK_KINDS];
} Remarks;

/* Uses up `raw`. The column still needs column_finish(). */
Column *infer_column(RawColumn *raw, const char *name, const Markers *markers,
                     const MarkHints *hints, Remarks *remarks, const Job *job, Error *error);

/* The same, for a column that is known to be a category. */
Column *infer_category(RawColumn *raw, const char *name, bool fold, const Markers *markers,
                       const Job *job, Error *error);

/* Of the cells without `unit`. Stops short if the job is cancelled. */
Evidence infer_evidence(const RawColumn *raw, const char *unit, const Markers *markers,
                        const Job *job);

void remark_on_values(Remarks *remarks, const Column *column, const Conversion *conversion);
void remark_on_mark(Remarks *remarks, const RawColumn *raw, const Column *column);
bool remark_on_levels(Remarks *remarks, const Column *column, const Job *job, Error *error);

/* "'n.d.' on line 7 is not a number". The caller frees it. */
char *describe_invalid(const Conversion *conversion, ColumnType type);

/* Moves the remarks on `count` columns into `notes`, only the first few of each kind. */
void remarks_to_notes(Remarks *remarks, size_t count, Strings *notes);
void remarks_free(Remarks *remarks);
