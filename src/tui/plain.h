/* A readline prompt without panes. */
#pragma once

#include "tui/tui.h"

void plain_run(const TuiSetup *setup, Report *resumed); /* which may be NULL */

/* Whether a command at the start takes its table from standard input. */
bool setup_reads_input(const TuiSetup *setup);
