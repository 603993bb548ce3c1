/* CSV files with a line for each row of each of the scheme's splits. */
#pragma once

#include "command/command.h"

bool export_predictions(Call *call, const char *path, FILE *stream);
bool export_splits(Call *call, const char *path, FILE *stream);
