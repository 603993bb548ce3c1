/* The words and options of the resampling commands. */
#pragma once

#include "command/command.h"

extern const ParamSpec repeats_option, seed_option, shuffle_option, stratify_option, group_option,
    time_option, gap_option, column_option, train_option, test_option;

#define STRUCTURE_OPTIONS &group_option, &time_option, &gap_option

/* Reads the call's options, and the word that gives the size unless that is NULL. Each option must
 * be one that its command has. */
bool scheme_read(Call *call, SchemeKind kind, const char *size, Scheme *scheme);

/* Whether the call has any of STRUCTURE_OPTIONS; and changes *structure by them. */
bool structure_is_given(const Call *call);
bool structure_read(Call *call, Structure *structure);

/* Makes it the state's until the user changes it. The target cannot be its column. */
bool structure_choose(Call *call, const Structure *structure);
bool splits_may_follow(const Call *call, size_t column);
