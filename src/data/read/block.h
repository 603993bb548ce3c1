/* One chunk of a file as cells. */
#pragma once

#include "data/csv_out.h"
#include "data/read/chunk.h"
#include "data/read/layout.h"
#include "data/read/repeats.h"

typedef enum { READ_NOTHING, READ_NUMBER, READ_DATE, READ_TEXT } ReadAs;

typedef struct {
    ReadAs as;
    CellFormat format; /* a number's has its decimal mark */
} FieldPlan;

typedef struct {
    const FileLayout *layout;
    const Markers *markers;
    FieldPlan *fields; /* [layout->width] */
    bool mark_open;    /* no row has shown a decimal mark yet, so a number may have either */
    bool echo;         /* also write each row out again */
} ReadPlan;

typedef union {
    double value; /* NaN if it is missing or invalid */
    struct {
        uint32_t offset, length; /* in the pool, where a NUL follows it */
    } text;
} BlockCell;

/* Of a field's cells that were to be numbers or dates. */
typedef struct {
    uint32_t invalid; /* those that were not, nor missing */
    uint32_t first_invalid_row, first_invalid_offset;
    unsigned notation;       /* NUMBER_PERCENT and its kin */
    bool other_mark;         /* one is a number only under the other decimal mark */
    uint32_t other_mark_row; /* the first such */
    bool planned_mark;       /* while the mark is open: one with a mark was read as planned */
} FieldTally;

/* Start from {0}. Parsing reuses its arrays. */
typedef struct {
    Chunk chunk;
    size_t rows, stride;
    BlockCell *cells;    /* [field * stride + row] */
    size_t *lines;       /* [row] */
    FieldTally *tallies; /* [field] */
    Buffer pool;
    size_t total_line;        /* of a last row labelled Total, which is left out; or 0 */
    size_t doubled_tabs_line; /* the first whose extra tabs were dropped; or 0 */
    HeaderRepeats repeats;

    CsvOut echo;       /* the rows, one after another and not ended */
    size_t *echo_ends; /* [row] */

    size_t cell_capacity, line_capacity, tally_capacity, echo_capacity;
} RowBlock;

/* Reads the block's chunk. A row with the wrong number of fields is an error. */
bool block_parse(RowBlock *block, const ReadPlan *plan, Error *error);
void block_free(RowBlock *block);

static inline BlockCell *block_field(const RowBlock *block, size_t field)
{
    return block->cells + field * block->stride;
}

static inline const char *block_text(const RowBlock *block, BlockCell cell)
{
    return block->pool.bytes + cell.text.offset;
}
