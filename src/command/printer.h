/* Reports as batch runs and the plain prompt print them: results on standard output, notes and
 * errors on standard error. */
#pragma once

#include "command/workspace.h"

/* False if standard output could not be written. */
bool printer_print(Workspace *workspace, const Report *report, bool json, Error *error);
