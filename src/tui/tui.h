/* The interactive front ends. Each returns the exit status. */
#pragma once

#include "command/workspace.h"

typedef struct {
    Workspace *workspace;
    Runner *runner;
    Strings startup; /* commands to run first, in order, as if typed; stop at the first error */
    bool resume;     /* bring back the last workbench before that */
    bool plain;      /* a prompt without panes; also the fallback on a terminal too dumb for them */
    bool json;       /* with `plain`: print records instead of text */
} TuiSetup;

/* Keys come from the controlling terminal, so standard input may carry data. */
int tui_run(const TuiSetup *setup);
