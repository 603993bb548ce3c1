/* The words and options of the resampling commands. */
#pragma once

#include "command/command.h"

extern const ParamSpec repeats_option, seed_option, shuffle_option, stratify_option, group_option,
    time_option, gap_option, column_option, train_option, test_option;

/* Reads the call's options, and the word that gives the size unless that is NULL. Each option must
 * be one that its command has. */
bool scheme_read(Call *call, SchemeKind kind, const char *size, Scheme *scheme);
