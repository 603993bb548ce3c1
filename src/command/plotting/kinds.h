/* The kinds of plot, and which of them suit a state. */
#pragma once

#include "command/command.h"

typedef struct HeldOut HeldOut;

typedef struct PlotKind {
    const char *name;
    const char *summary; /* at most 60 characters */
    size_t most_columns; /* that may follow the name */
    bool regression, classification;
    bool along_features; /* unless columns are named, its axes are features */
    bool two_classes;    /* and no more */

    /* Whether the model has what the plot shows; NULL if all do. */
    bool (*suits_model)(const Spec *spec);
    bool (*suits_state)(const State *state); /* the same, of anything else */
    const char *needs;                       /* what those ask for; the way out */

    /* It has one of these. Columns are the table's, or NO_COLUMN where none was named. */
    bool (*draw)(Call *call, const size_t columns[2]);
    bool (*draw_held_out)(Call *call, HeldOut *held, size_t column);
} PlotKind;

extern const PlotKind *const plot_kinds[]; /* NULL-ended, the most useful first */

/* Whether `plot NAME`, with no columns, can be drawn for this state's task and model. The columns
 * that it then takes are the features most associated with the target. */
bool plot_kind_suits(const PlotKind *kind, const State *state);
