/* What both prompts ask of readline: history across runs, and completion. */
#pragma once

#include "command/workspace.h"

#define PROMPT_TEXT "fitscope> "

/* Call before readline starts. */
void editor_open(Workspace *workspace);
void editor_close(void);

/* Adds a line to the history, and to its file at once, so that a kill loses nothing. */
void editor_remember(const char *line);

/* The command that a habit from other programs stands for (q, exit, ?); or else the line. */
const char *editor_meaning(const char *line);

/* Has readline read and act on the input that is waiting. */
void editor_take_input(void);

/* Forgets the line and any search or key sequence under way, as Ctrl-C does in a shell. */
void editor_abandon_line(void);

/* How many bytes of each listed completion only repeat what is typed before the name. */
size_t editor_match_prefix(void);

/* How many more there were than readline was given. */
size_t editor_unlisted_matches(void);
