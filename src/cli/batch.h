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

    /* Replaces script_read(). */
    char *(*read_script)(void *self, const char *path, Error *error);
} BatchRole;

ExitStatus batch_run(Workspace *workspace, Runner *runner, const Arguments *arguments,
                     const BatchRole *role);
