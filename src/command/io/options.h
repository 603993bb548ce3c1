/* The options that say how to read a file, which load and predict share. */
#pragma once

#include "command/command.h"
#include "data/read/origin.h"

extern const ParamSpec sep_option, decimal_option, header_option, skip_option, na_option,
    encoding_option, footer_option, ragged_option, escape_option, sheet_option, member_option;

#define READING_OPTIONS                                                                            \
    &sep_option, &decimal_option, &header_option, &skip_option, &na_option, &encoding_option,      \
        &footer_option, &ragged_option, &escape_option, &sheet_option, &member_option

/* Its strings last as long as the call. */
bool reading_options(Call *call, ReadOptions *options);
bool reading_decimal(const char *text, char *mark, Error *error);

/* The command with its words and the options that were given, quoted. The caller frees it. */
char *reading_recipe(const Call *call, const char *first_word);

/* Keeps a file that has been read from being overwritten. */
void reading_protect(Call *call, const char *path);
