/* Where fitscope keeps what outlives a run: the prompt's history, and records to resume. */
#pragma once

#include "base/error.h"

/* $XDG_STATE_HOME/fitscope, made for its owner alone if it is not there. The caller frees it. */
char *state_folder(Error *error);
