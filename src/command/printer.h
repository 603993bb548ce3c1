/* Reports as batch runs and the plain prompt print them: results on standard output, notes and
 * errors on standard error. */
#pragma once

#include "command/workspace.h"
#include "render/render.h"

/* Moves results to standard error, for a run that writes data to standard output. Call it before
 * anything is printed. */
void printer_yield_stdout(void);
FILE *printer_stream(void); /* where results go */

/* False if the results could not be written, or the job was stopped part way. */
bool printer_print(Workspace *workspace, const Report *report, bool json, const Job *job,
                   Error *error);

void printer_error(const Error *error);

/* The size and glyphs of printed text. */
Layout printer_layout(const Options *options);

/* Prints what a command says before it starts, such as how long it will take. */
void printer_partial(const Report *partial);

/* A progress line on standard error for a job that takes a while; in a log, only the time left.
 * While it runs, print only between ticker_hide() and ticker_show(). NULL is allowed. */
typedef struct Ticker Ticker;

Ticker *ticker_start(const Job *job);
void ticker_hide(Ticker *ticker);
void ticker_show(Ticker *ticker);
void ticker_stop(Ticker *ticker);
