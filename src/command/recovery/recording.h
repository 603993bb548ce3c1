/* What recovery.c, which writes journals, shares with resume.c, which reads them. */
#pragma once

#include "command/recovery/recovery.h"

/* An entry of a journal is a list of these, each as a 32-bit number and what it carries. */
typedef enum {
    STEP_COMMAND,   /* a command that changes the state */
    STEP_RUN_START, /* the state is now the one that the next run started from */
    STEP_RUN,       /* a report; the state is now the one that its run left */
    STEP_SEARCHES,  /* settings that have been scored, as searches.h writes them */
    STEP_INHERITED, /* how many runs and looks were of an earlier version of the file */
} JournalStep;

/* Stops the workspace's recording, if it has one, and returns it; else NULL. */
Recovery *recording_pause(Workspace *workspace);

/* Goes on recording. False if the journal could not be brought up to date, which `report` is told.
 */
bool recording_continue(Recovery *recovery, Report *report);
