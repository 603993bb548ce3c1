/* Signals, and threads with news, wake the event loop through one pipe. */
#pragma once

#include "base/job.h"

bool signals_start(Error *error);
void signals_stop(void);

/* Readable after a signal or a wake; signals_drain() empties it. */
int signals_descriptor(void);
void signals_drain(void);
void signals_wake(void); /* from any thread */

/* Whether that signal has come since it was last asked about. */
bool signals_take(int number);

/* The signal that asked the program to end (hang-up, terminate), or 0. */
int signals_ending(void);

/* The job, or NULL, that an interrupt or an ending signal cancels at once. */
void signals_cancel(Job *job);

/* While the terminal is in its usual modes, Ctrl-Z can stop the process there and then. */
void signals_catch_suspension(bool wanted);

/* Stops the process, as Ctrl-Z does, and returns when it is continued. */
void signals_suspend(void);

enum { EXIT_BY_SIGNAL = 128 }; /* plus its number, as a shell reports it */
