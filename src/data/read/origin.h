/* Where a table's bytes come from and how the user asked for them to be read. A table keeps its
 * origin, so that a column can be read again as it was written. */
#pragma once

#include "base/job.h"
#include "data/read/buffer.h"
#include "data/table.h"

/* Special values of a separator character. */
enum { SEPARATOR_DETECT = 0, SEPARATOR_BLANKS = ' ', SEPARATOR_NONE = '\x1f' };

typedef enum { HEADER_DETECT, HEADER_YES, HEADER_NO } HeaderChoice;

/* {0} detects everything. */
typedef struct {
    char separator;
    char decimal; /* '.', ',' or 0 */
    HeaderChoice header;
    bool has_skip;
    size_t skip;          /* lines above the table */
    const char *markers;  /* more spellings of a missing cell, joined by commas; or NULL */
    const char *encoding; /* or NULL for UTF-8 */
    size_t footer;        /* lines below the table */
    bool ragged;          /* a short row ends in missing cells */
    bool grid;            /* the cells are a spreadsheet's: none can slip into the wrong column */
    bool backslashes;     /* \" is a quote, and \\ a backslash */
    const char *sheet;    /* of a workbook: its name or number; or NULL */
    const char *member;   /* of an archive; or NULL */
} ReadOptions;

struct Origin {
    atomic_size_t references;
    char *path;          /* a file, "-" or sample:NAME */
    ReadOptions options; /* its strings are those below */
    char *markers, *encoding, *sheet, *member;
    bool keeps;   /* what a pipe gives, so that it can be read more than once */
    Buffer piped; /* what it has kept */
};

Origin *origin_new(const char *path, const ReadOptions *options);
Origin *origin_retain(Origin *origin);
void origin_release(Origin *origin); /* NULL is allowed */

/* The file's name without its folder, for titles and messages. */
const char *origin_name(const Origin *origin);

/* Puts that name before the message. */
void origin_blame(const Origin *origin, Error *error);
