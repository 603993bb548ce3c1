/* A session: the current state, its history, and the one way to run commands. */
#pragma once

#include "base/job.h"
#include "command/state.h"
#include "report/report.h"

typedef struct Workspace Workspace;
typedef struct Searches Searches;

/* Whoever runs commands. Its hooks are called on the thread that runs them; any may be NULL. */
typedef struct {
    void *self;

    /* Each finished command, failed ones too, and each that `source` runs. Retain it to keep it.
     * Returning false, with an error, stops the run. */
    bool (*on_report)(void *self, Report *report, Error *error);
    void (*on_partial)(void *self, Report *partial);

    /* Asks a yes-or-no question. Without this hook the answer is yes. */
    bool (*confirm)(void *self, const char *question);

    bool unattended;     /* a live refresh: a job estimated to be long is refused, not started */
    bool discard_files;  /* another process writes them */
    bool target_follows; /* set by workspace_run(), so `load` need not say which it guessed */
} Host;

Workspace *workspace_new(Runner *runner);

/* A scratch workspace at the same state, for a background refresh on another thread. It shares
 * memos with its parent, and must be freed first. */
Workspace *workspace_fork(Workspace *parent);
void workspace_free(Workspace *workspace);

void workspace_define(Workspace *workspace, const char *name, const char *value); /* for $NAME */

/* Runs commands until one fails. `origin` is the file to name, with the line, in an error; or
 * NULL. One thread at a time. */
ErrorKind workspace_run(Workspace *workspace, const char *commands, const char *origin,
                        const Host *host, Job *job);

/* The current state, from any thread. The caller releases it. */
State *workspace_state(Workspace *workspace);

/* Whether `quit` has been run. */
bool workspace_quitting(const Workspace *workspace);

/* Told of each command that succeeds, after it has taken effect and before it is reported. */
typedef void WorkspaceObserver(void *self, Workspace *workspace, Report *report);
void workspace_observe(Workspace *workspace, WorkspaceObserver *observer, void *self);
/* The observer's `self`, or NULL. */
void *workspace_observer(const Workspace *workspace);

/* The rest is for the thread that runs commands. */

/* Steps back (or forward) one change, and gives the command that made it; NULL if there is none. */
const char *workspace_undo(Workspace *workspace);
const char *workspace_redo(Workspace *workspace);
void workspace_quit(Workspace *workspace);

/* An evaluation, with the settings that it left. */
typedef struct {
    State *state;
    State *before; /* the settings that it started from */
    Report *report;
} Run;

size_t workspace_run_count(const Workspace *workspace);
const Run *workspace_run_at(const Workspace *workspace, size_t index);

/* Runs that were made on an earlier version of a table's file. They have no place in the list, but
 * they saw most of its rows. */
typedef struct {
    uint32_t checksum; /* of the file as it is now */
    size_t runs, looks;
} InheritedRuns;

void workspace_inherit(Workspace *workspace, InheritedRuns inherited);
InheritedRuns workspace_inherited(const Workspace *workspace, const State *state);

/* Adds one that was made earlier, from `before` to the current state. */
void workspace_restore_run(Workspace *workspace, const State *before, Report *report);
/* The latest report with a grid, and with a plot; or NULL. */
const Report *workspace_last_table(const Workspace *workspace);
const Report *workspace_last_plot(const Workspace *workspace);
void workspace_set_last_plot(Workspace *workspace, Report *report); /* one drawn on a fork */
