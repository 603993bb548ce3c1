/* The user's home, and their folders for fitscope by the XDG rules. */
#pragma once

#include "base/error.h"

/* The path with a leading ~/ written out, as a shell would. The caller frees it. */
char *home_expanded(const char *path);

/* $XDG_CONFIG_HOME/fitscope, or NULL without a home. The caller frees it. */
char *config_folder(void);
/* $XDG_STATE_HOME/fitscope, made for its owner alone if it is not there. The caller frees it. */
char *state_folder(Error *error);
