/* Pages of help that are about neither one command nor one model. */
#pragma once

#include "command/command.h"

typedef struct {
    const char *name, *summary;
    const char *details;                            /* as a command's; or NULL */
    void (*list)(const State *state, Report *page); /* or NULL */
} Topic;

extern const Topic help_topics[]; /* ends with a NULL name */

/* Adds a table of parameters: each with its default, its meaning and what it takes. */
void help_parameters(Report *page, const ParamSpec *const *params);
