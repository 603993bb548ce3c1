/* Running -e and -f with no one at the keyboard. */
#pragma once

#include "cli/arguments.h"
#include "command/workspace.h"

/* What the programs that run batches may do differently. Start from {0}. */
typedef struct {
    bool silent; /* prints nothing and writes no files: another process does */
    void *self;

    /* Sees each report before it is printed. False, with an error, stops the run. */
    bool (*review)(void *self, Workspace *workspace, const Report *report, Error *error);

    /* Takes a command file's text, which is NULL in a silent process or if it could not be read,
     * and returns the text to run. */
    char *(*share_script)(void *self, const char *path, char *commands, Error *error);
} BatchRole;

ExitStatus batch_run(Workspace *workspace, Runner *runner, const Arguments *arguments,
                     const BatchRole *role);
