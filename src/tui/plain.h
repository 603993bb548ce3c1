/* A readline prompt without panes. */
#pragma once

#include "tui/tui.h"

/* `resumed` may be NULL. Returns false if a command failed with nobody at a terminal to see it. */
bool plain_run(const TuiSetup *setup, Report *resumed);

/* Whether a command at the start takes its table from standard input. */
bool setup_reads_input(const TuiSetup *setup);
