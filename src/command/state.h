/* Everything that commands set. A counted reference that never changes once a command has
 * returned it, so undo, past runs and background jobs just hold on to one. */
#pragma once

#include "data/dataset_build.h"
#include "data/split.h"
#include "eval/metric.h"
#include "model/spec.h"

typedef enum {
    PICK_AUTO, /* a feature if it is usable */
    PICK_ON,
    PICK_OFF,
} Pick;

typedef struct {
    const Metric *metric; /* NULL for the task's default */
    uint32_t seed;
    size_t threads;       /* 0 for every core */
    size_t width, height; /* of printed text and plots; 0 to suit the terminal */
    bool braille, colour, live;
} Options;

typedef struct {
    atomic_size_t references;
    Table *table;   /* NULL until something is loaded; so are the next few */
    Table *whole;   /* with the sealed rows: to make new columns from, and for `final` */
    Strings recipe; /* the commands that rebuild the table and its seal, in order */
    Column *filter; /* rows where it is 1 pass; or NULL */
    Column *sealed; /* rows where it is 1 are set aside; or NULL */
    Target target;
    bool rare_class; /* one class has so many of the visible rows that accuracy tells little */
    Pick *picks;     /* [column] */
    Spec *spec;      /* never NULL */
    Scheme scheme;
    Structure structure;
    bool structure_chosen; /* otherwise it follows `detected`, until rows are sealed */
    Detection detected;
    Structure seal_structure; /* that the seal was dealt by */
    Options options;
    Strings bound_keys, bound_commands; /* from `bind`, pair by pair */
} State;

State *state_new(void);
State *state_copy(const State *state); /* one that may still be changed */
State *state_retain(const State *state);
void state_release(State *state); /* NULL is allowed */

/* Replaces the tables, and takes over their references. Picks keep their places. */
void state_take_tables(State *state, Table *whole, Table *table);

/* The chosen metric if it suits the task, else the default: r2 or that of the model's loss, or
 * accuracy; but with a rare class logloss, or auc for a model without probabilities. */
const Metric *state_metric(const State *state);

/* Whether theirs measure the same thing: with the same weights, and power or quantile. */
bool state_same_metric(const State *a, const State *b);

/* Whether two states give the same dataset, the same full fit, the same evaluation. */
bool state_same_data(const State *a, const State *b);
bool state_same_fit(const State *a, const State *b);
bool state_same_evaluation(const State *a, const State *b);
bool state_equal(const State *a, const State *b);
