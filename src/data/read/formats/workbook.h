/* The parts of an xlsx workbook that its sheets share (ECMA-376, part 1). */
#pragma once

#include "data/read/formats/cell_style.h"
#include "data/read/formats/format.h"
#include "data/read/formats/xml.h"

typedef struct {
    size_t member;
    bool hidden;
} SheetPart;

/* Start from {0}. */
typedef struct {
    ZipFile zip;
    Strings sheet_names; /* charts are left out */
    SheetPart *sheets;
    size_t sheet_count;
    bool from_1904;
    CellStyle *styles;
    size_t style_count, style_capacity;
    Buffer strings;      /* the shared ones, end to end */
    size_t *string_ends; /* [string] */
    size_t string_count, string_capacity;
} Workbook;

/* The source must outlive it. Close it whether or not this succeeds. */
bool workbook_open(Workbook *book, Source *source, const Container *container, Error *error);
void workbook_close(Workbook *book);

/* Handlers pass on the elements inside a string, whose text then gathers in xml->text. */
void workbook_string_start(Xml *xml, const char *element, bool *phonetic);
void workbook_string_end(Xml *xml, const char *element, bool *phonetic);

/* Turns escapes such as _x000D_ into their characters. */
void workbook_unescape(Buffer *text);
