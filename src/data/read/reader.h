/* A file as a stream of blocks, parsed in parallel within bounded memory. */
#pragma once

#include "data/read/block.h"

typedef struct {
    Origin *origin;
    Markers markers;
    FileLayout layout;
    ReadPlan plan;     /* reads nothing at first: fill it in before reader_run() */
    size_t total_line; /* of a last row labelled Total that was left out; or 0 */
    size_t doubled_tabs_line;
    HeaderRepeats repeats;
    Chunker chunker;
} Reader;

/* Reads the start of the file and works out its layout. `expected` is for layout_detect(). Errors
 * name the file, here and below. */
Reader *reader_open(Origin *origin, const Strings *expected, Job *job, Error *error);
void reader_close(Reader *reader); /* NULL is allowed */

/* Blocks that follow one another in the file. */
typedef struct {
    RowBlock *blocks;
    size_t count;
    size_t first_slot; /* of blocks[0]; the others follow */
    size_t first_row, rows;
    double progress; /* the share of the file that it ends at; 0 if that is unknown */
} Batch;

/* What to do with the blocks. Only `gather` is required. */
typedef struct {
    void *context;

    /* On any thread, straight after a block is parsed. No other block has its slot, which is below
     * reader_slots(), until it has been gathered. */
    bool (*digest)(void *context, const RowBlock *block, size_t slot, Error *error);

    /* Once for each batch, in order, while nothing else runs. */
    bool (*prepare)(void *context, const Batch *batch, Error *error);

    /* Each part sees every batch, in order. Parts run at the same time. */
    bool (*gather)(void *context, const Batch *batch, size_t part, Error *error);
    size_t parts;
} BlockConsumer;

size_t reader_slots(const Job *job);

/* Once for a reader. The blocks, and the first error, do not depend on the number of threads. */
bool reader_run(Reader *reader, const BlockConsumer *consumer, Job *job, Error *error);

/* Adds the notes on what was skipped or renamed. */
void reader_add_notes(const Reader *reader, Strings *notes);
