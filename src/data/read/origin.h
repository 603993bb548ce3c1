/* Where a table's bytes come from and how the user asked for them to be read. A table keeps its
 * origin, so that a column can be read again as it was spelt. */
#pragma once

#include "base/job.h"
#include "data/read/buffer.h"
#include "data/table.h"

/* Stand-ins for a separator character. */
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
} ReadOptions;

struct Origin {
    atomic_size_t references;
    char *path;          /* a file, "-" or sample:NAME */
    ReadOptions options; /* its strings are the two below */
    char *markers, *encoding;
    bool keeps;   /* what a pipe gives, so that it can be read more than once */
    Buffer piped; /* what it has kept */
};

Origin *origin_new(const char *path, const ReadOptions *options);
Origin *origin_retain(Origin *origin);
void origin_release(Origin *origin); /* NULL is allowed */

/* The file's name without its folder, for titles and messages. */
const char *origin_name(const Origin *origin);
