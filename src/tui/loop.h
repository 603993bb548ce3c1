/* The event loop of the screen with panes. */
#pragma once

#include "tui/tui.h"

/* The terminal must be open, and is closed. `resumed` may be NULL. False if the loop could not
 * start. */
bool loop_run(const TuiSetup *setup, Report *resumed, bool fine_lines, Error *error);
