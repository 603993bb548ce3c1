/* The results that follow the settings. A refresh runs ordinary commands on a fork of the
 * workspace, and any newer change cancels it. */
#pragma once

#include "command/workspace.h"
#include "tui/worker.h"

/* In the order in which they are worked out. */
typedef enum { SLOT_SCORES, SLOT_PLOT, SLOT_CHECK, SLOT_MODEL, SLOT_CURVE, SLOT_COUNT } Slot;

typedef struct {
    Report *report; /* NULL until there is one; it may be a failure */
    State *state;   /* the settings that it is about */
    char *command;
} Result;

void result_clear(Result *result);

/* Start from {0}, and open the worker. */
typedef struct {
    Worker worker;
    Result results[SLOT_COUNT];
    char *wanted[SLOT_COUNT]; /* each slot's command; NULL while it is out of sight */
    bool halted;              /* by Ctrl-C, until the next change */
    bool once;                /* refresh even though option live is off */

    /* The refresh under way. The worker reads these, so they change only while it is idle. */
    Workspace *fork;
    State *state; /* NULL while looking ahead */
    Strings settings;
    char *commands[SLOT_COUNT];
} Live;

/* Takes over the text, which may be NULL. */
void live_want(Live *live, Slot slot, char *command);

bool live_is_fresh(const Live *live, Slot slot, const State *state);
bool live_is_behind(const Live *live, const State *state); /* some wanted result is not fresh */

const char *live_next_command(const Live *live, const State *state); /* of the first that is not */

/* Cancels a refresh that is for other settings or other commands. */
void live_cancel_outdated(Live *live, const State *state);

/* These start the worker, which must be idle. */

/* Runs the settings, which it takes over, on a fork, and mails the state that they leave; with this
 * tag if an undo or redo among them found nothing in the fork's own history. */
enum { LOOKED_PAST_JOB = 1 };
void live_look_ahead(Live *live, Workspace *workspace, Strings settings);

/* Works out what is behind: on a new fork, or with NULL on the one that looked ahead. */
void live_refresh(Live *live, Workspace *workspace);

void live_finish(Live *live); /* on MAIL_DONE */

void live_store(Live *live, Slot slot, const char *command, Report *report, const State *state);
void live_forget(Live *live, Slot slot);
void live_free(Live *live); /* after the worker is closed */
