/* Readline inside curses. It never touches the terminal: it is fed whole keys, and the screen
 * draws its line. */
#pragma once

#include "command/workspace.h"
#include "tui/input.h"

void prompt_open(Workspace *workspace);
void prompt_close(void);

typedef enum {
    PROMPT_EDITING,
    PROMPT_ENTERED,
    PROMPT_ENDED, /* Ctrl-D on an empty line */
} PromptResult;

/* *line, empty unless one was entered, is the caller's to free. */
PromptResult prompt_feed(const Key *key, char **line);

/* Whether readline has a use for it. A lone Esc has one in a search and in vi's insert mode. */
bool prompt_wants(const Key *key);

/* Inserts text without running it; its lines become statements. */
void prompt_insert(const char *text);
void prompt_clear(void);
void prompt_hide_matches(void);
bool prompt_is_searching(void);

typedef struct {
    const char *label, *line;
    size_t point;           /* the cursor, in bytes */
    const Strings *matches; /* the completions that the last key listed */
    size_t unlisted;
} PromptView;

PromptView prompt_view(void);
