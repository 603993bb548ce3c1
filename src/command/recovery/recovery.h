/* A journal of the workspace under XDG_STATE_HOME, brought up to date before each command is
 * reported, so that --resume can bring back its settings and runs after any kind of end. It holds
 * what changed, not what was typed, so resuming repeats no evaluation and no writing of a file. */
#pragma once

#include "command/workspace.h"

typedef struct Recovery Recovery;

/* Starts recording, as the workspace's observer; nothing is written until there is a table. A
 * journal that cannot be written is told of once, in a note on the command that it would have kept.
 * Call it while no command is running. Never NULL. */
Recovery *recovery_start(Workspace *workspace);

/* Stops recording, and leaves the journal to be resumed. Call it before the workspace is freed and
 * while no command is running. NULL is allowed. */
void recovery_stop(Recovery *recovery);

/* Rebuilds the latest workbench that has ended, preferring one that was started in this directory.
 * The host is given one report, named "resume", whether it works or not. If the workspace is being
 * recorded, its journal takes the place of the old one. */
ErrorKind recovery_resume(Workspace *workspace, const Host *host, Job *job);
