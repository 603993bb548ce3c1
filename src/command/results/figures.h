/* The numbers and words of an evaluation's report, under the names that `assert` knows them by. */
#pragma once

#include "command/workspace.h"

typedef struct {
    char *name;  /* r2.test, nested, ridge.sd, best.alpha, points.3.error */
    Value value; /* not a list; its text is borrowed from the report */
} NamedFigure;

/* Start from {0}. Of two with one name, the first counts. */
typedef struct {
    NamedFigure *items;
    size_t count;
} Figures;

void figures_add(Figures *figures, const Report *report);
void figures_free(Figures *figures);

/* Exactly, else ignoring case; or NULL. */
const NamedFigure *figures_find(const Figures *figures, const char *name);

/* Appends `assert` commands that hold while the run's main scores stay as they are. */
void figures_pin(const Run *run, Strings *lines);
