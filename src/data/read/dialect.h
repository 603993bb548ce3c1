/* Which separator a file uses. */
#pragma once

#include "data/read/head.h"

/* Splits the head by text->separator, or else by the one that gives the steadiest field count. */
bool dialect_split_head(Head *head, const RawRows *text, size_t first_line, const Markers *markers,
                        bool ragged, Error *error);

/* The number of fields that most of the head's rows have. */
size_t dialect_width(const Head *head);

/* "comma", "tab" and so on. NULL for a character that has no name. */
const char *separator_name(char separator);

/* Takes a name or the character itself. */
bool separator_parse(const char *text, char *separator, Error *error);
