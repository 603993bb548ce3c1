/* Formats that are known but not read. */
#pragma once

#include "data/read/formats/format.h"

/* Refuses such a file, naming its format and a command that converts it. */
bool foreign_check(const Buffer *start, FormatKind kind, const Container *container, Error *error);

/* The same, for a spreadsheet that has turned out not to be xlsx. */
bool foreign_refuse_spreadsheet(const char *format, const Container *container, Error *error);
