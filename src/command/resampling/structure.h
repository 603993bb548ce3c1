/* The structure in words. */
#pragma once

#include "command/command.h"

/* Appends what scores are for: "new rows", "new patient_id", "later date". */
void structure_describe(const State *state, Text *text);
const char *structure_reason(const State *state); /* static, and a few words */

/* Adds a line with both. */
void report_structure(Call *call);
