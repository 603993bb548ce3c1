/* The event loop of the screen with panes. */
#pragma once

#include "tui/tui.h"

/* The terminal must be open, and is closed. False if the loop could not start. */
bool loop_run(const TuiSetup *setup, bool fine_lines, Error *error);
