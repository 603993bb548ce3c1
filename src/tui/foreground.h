/* The commands that the user asked for. They run one after another, in order, on a worker. */
#pragma once

#include "command/command.h"
#include "tui/worker.h"

typedef enum { FROM_STARTUP, FROM_PROMPT, FROM_KEY } Source;

typedef struct {
    char *commands;
    Source source;
    double asked; /* when */
    Report *plot; /* the one on show then, or NULL */
} Request;

/* Start from {.workspace = workspace}, and open the worker. */
typedef struct {
    Workspace *workspace;
    Worker worker;
    Request running; /* while the worker is busy */
    Request *waiting;
    size_t waiting_count;
} Foreground;

/* `plot`, unless NULL, is the last plot as far as these commands know. */
void foreground_submit(Foreground *foreground, const char *commands, Source source, Report *plot);

/* Starts the next request if the worker is free. Returns whether it did. */
bool foreground_advance(Foreground *foreground);

/* Stops the job, and drops what waits behind it, but for settings that the panes already show.
 * Returns how many requests it dropped. */
size_t foreground_interrupt(Foreground *foreground);
void foreground_drop_startup(Foreground *foreground);
void foreground_drop_last_retrace(Foreground *foreground);

/* Whether any command of the running request may write a file. */
bool foreground_is_writing(const Foreground *foreground);

/* The one command in the text. Of several, or an unknown one, a blank description. */
const Command *sole_command(const char *commands);

/* The settings that keys made behind a long job, which the panes show ahead of time. */
Strings foreground_pending_settings(const Foreground *foreground);

void foreground_free(Foreground *foreground); /* after the worker is closed */
