/* The formats that a table may come in. Each is a source that gives either other bytes or
 * delimited text, so that one set of layout and cell rules serves them all. */
#pragma once

#include "data/read/origin.h"
#include "data/read/source.h"

/* What the formats are asked for, and what they find. */
typedef struct {
    const Origin *origin;
    const Job *job;
    ReadOptions options;  /* the user's; a format that writes the text sets its dialect here */
    const char *format;   /* the name of that format; NULL if the file has the text itself */
    bool unpacked;        /* the bytes are no longer the file's own */
    char *member, *sheet; /* the ones that are read; or NULL */
    bool *nominal;        /* [field]: it is declared to be a category */
    size_t declared_fields;
    Strings notes;
} Container;

void container_free(Container *container);

/* A text format is recognised and read after encoding= has been applied. */
typedef enum { FORMAT_BINARY, FORMAT_TEXT } FormatKind;

typedef struct {
    FormatKind kind;

    /* From its first piece, which a NUL follows. A name is never trusted. */
    bool (*recognises)(const Buffer *start);

    /* Stacks a source on *source. If it fails, the stack is still the caller's to close. */
    bool (*open)(Source **source, Container *container, Error *error);
} InputFormat;

/* Opens formats of that kind, one inside another, until none fits. A format that is known but not
 * read is an error that names it. */
bool formats_open(Source **source, FormatKind kind, Container *container, Error *error);

static inline bool format_has_bytes(const Buffer *start, size_t offset, const char *bytes,
                                    size_t size)
{
    return start->size >= offset + size && memcmp(start->bytes + offset, bytes, size) == 0;
}

#define FORMAT_HAS(start, offset, literal)                                                         \
    format_has_bytes(start, offset, literal, sizeof(literal) - 1)

/* Appends a cell to comma-separated text, quoted if need be. */
bool format_add_cell(Buffer *text, const char *cell, size_t length, Error *error);
