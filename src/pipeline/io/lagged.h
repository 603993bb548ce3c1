/* A first pass over a new file, for the columns that look back: a row's past may lie anywhere in
 * it. Only those columns and their sources are ever held for the whole file. */
#pragma once

#include "pipeline/io/schema.h"

typedef struct {
    size_t line, row; /* of a block's first row */
} BlockStart;

struct Lagged {
    size_t rows, column_count;
    Column **columns; /* [column]: if its formula looks back; else NULL */
    uint8_t *lacking; /* [row]: whether a feature found nothing to look back at */
    Strings lacks;    /* the columns that did so on some row */
    BlockStart *blocks;
    size_t block_count;
    uint32_t checksum;

    /* How the file lies to the training rows. */
    NumberText last_trained;
    size_t overlapping; /* rows that are no later than that */
    size_t skipped;     /* about how many times fall between the two */
};

/* Runs the reader, so another must read the rows to predict. Free it either way. */
bool lagged_read(Lagged *lagged, const TrainedModel *trained, Reader *reader, Job *job,
                 Error *error);
void lagged_free(Lagged *lagged);

/* Where a block of the second pass starts among the rows of the first. */
bool lagged_find_block(const Lagged *lagged, const RowBlock *block, size_t *first_row,
                       Error *error);

/* That block's part of one of the columns, finished. `lagged` may be NULL, which is an error. */
Column *lagged_slice(const Lagged *lagged, size_t column, const RowBlock *block, Error *error);

/* Refuses a second pass that has not seen the same bytes. */
bool lagged_check_unchanged(const Lagged *lagged, const Reader *reader, Error *error);
