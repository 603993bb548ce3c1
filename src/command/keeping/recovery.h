/* A record of the workspace under XDG_STATE_HOME, brought up to date before each command is
 * reported, so that --resume can bring it back after any kind of end. */
#pragma once

#include "command/workspace.h"

typedef struct Recovery Recovery;

/* Starts recording, from the workspace's present state. It becomes the workspace's observer. A
 * record that cannot be written is told once, in a note on the command that it would have kept.
 * Call it while no command is running. Never NULL. */
Recovery *recovery_start(Workspace *workspace);

/* Stops recording, and leaves the record to be resumed. Call it before the workspace is freed and
 * while no command is running. NULL is allowed. */
void recovery_stop(Recovery *recovery);

/* Rebuilds the state of the latest workbench that is no longer running, preferring one that was
 * started in this directory. It runs no evaluation and writes none of the user's files. The host is
 * given one report, named "resume", whether it works or not. Call it before recovery_start(). */
ErrorKind recovery_resume(Workspace *workspace, const Host *host, Job *job);
