/* How a file is laid out: its separator, its columns' names, and where its rows begin. */
#pragma once

#include "data/read/evidence.h"
#include "data/read/origin.h"
#include "data/read/shape.h"

typedef struct {
    char *name;    /* distinct from the others */
    bool unnamed;  /* the header left it blank, or has no field for it */
    bool nominal;  /* the file declares it to be a category */
    Evidence head; /* from the first rows */
} LayoutField;

typedef struct {
    MarkHints hints; /* with the separator */
    LayoutField *fields;
    size_t width;
    size_t least_width; /* a row may stop short of the unnamed fields after these */
    bool ragged;        /* or of any */
    bool merges;        /* a run of separators counts as one */
    size_t header_line; /* 0 if there is none */
    char *header_text;  /* as written, if no row of data could be written the same; or NULL */
    size_t body_offset, body_line;
    bool total_is_data; /* the first rows already have one labelled Total */
    Strings notes;
} FileLayout;

/* From whole lines at the start of a file. `expected` may give names that mark the header.
 * Free the layout whether or not it succeeds. */
bool layout_detect(FileLayout *layout, const char *text, size_t size, const ReadOptions *options,
                   const Markers *markers, const Strings *expected, Error *error);
void layout_free(FileLayout *layout);

/* Forgets the last unnamed fields if the first rows leave them empty; a cell there is an error. */
void layout_drop_padding(FileLayout *layout);

/* Other rows of the same file. The caller frees `has_values`. */
Shape layout_shape(const FileLayout *layout, const Head *head);
