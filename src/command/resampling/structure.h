/* The structure in words. */
#pragma once

#include "command/command.h"

/* Appends what scores are for: "new rows", "new patient_id", "later date". */
void structure_describe(const State *state, Text *text);

/* Adds a line with that, and the reason. */
void report_structure(Call *call);
