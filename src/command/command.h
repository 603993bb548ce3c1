/* A command describes itself and returns a report. It never prints. */
#pragma once

#include "base/outfile.h"
#include "base/words.h"
#include "command/state.h"
#include "command/workspace.h"

typedef struct Call Call;

/* What a command's plain words are, for completion. */
typedef enum {
    TAKES_NOTHING,
    TAKES_COLUMNS,
    TAKES_PATHS,
    TAKES_TABLES,  /* paths, and the sample tables */
    TAKES_SCRIPTS, /* paths, and the lessons */
    TAKES_BINDING, /* a key, then a command */
    TAKES_MODELS,
    TAKES_PARAMS,
    TAKES_TOPICS
} Takes;

/* Where the screen puts a command's report. */
typedef enum {
    SHOWN_BY_SIZE, /* in the status line if it fits, else in the Log tab */
    SHOWN_IN_STATUS,
    SHOWN_AS_SCORES,
    SHOWN_AS_PLOT,
    SHOWN_AS_CURVE,
    SHOWN_AS_MODEL,
    SHOWN_AS_COMPARISON,
} Shown;

/* What the screen does with a command that finds a long job ahead of it. */
typedef enum {
    TURN_WAIT,
    TURN_AT_ONCE, /* it changes nothing and needs no result, so it runs beside the job */
    TURN_RETRACE, /* it steps through the history; to step past the job, it stops it */
    TURN_QUIT,
} Turn;

typedef struct Command {
    const char *name;
    const char *usage;   /* what follows the name, options aside: "[K]"; or NULL */
    const char *summary; /* at most 60 characters */
    const char *details; /* paragraphs, with a blank line between; indented lines are examples */
    const ParamSpec *const *options; /* NULL-ended, or NULL */
    size_t least_words, most_words;

    /* The index-th choice for the first word, with one line about it; NULL past the last. */
    const char *(*keyword)(size_t index, const char **summary);
    Takes takes; /* the other words */

    bool needs_table;
    bool raw;          /* the rest of the line is an expression, not split into words */
    bool open_options; /* it checks its name=value words itself */
    bool sets;         /* it only changes a setting, whose effect the panes show */
    bool evaluates;    /* it is kept as a run, and `assert` reads its report */
    bool writes;       /* it may write a file, so the screen asks before stopping it */
    Shown shown;
    Turn turn;
    const char *rerun; /* or NULL: what a saved script runs instead, on the settings that it left */

    bool (*run)(Call *call);
} Command;

#define ANY_NUMBER SIZE_MAX

typedef struct {
    const char *title;
    const Command *const *commands; /* NULL-ended */
} CommandFamily;

/* Declares and lists a family's commands from one list of their names. */
#define COMMAND_DECLARATION(command) extern const Command command;
#define COMMAND_ADDRESS(command) &(command),
#define COMMAND_FAMILY(name, title, LIST)                                                          \
    LIST(COMMAND_DECLARATION)                                                                      \
    const CommandFamily name = {title, (const Command *const[]){LIST(COMMAND_ADDRESS) NULL}}

extern const CommandFamily *const command_families[]; /* NULL-ended */

const Command *command_at(size_t index); /* through all the families; NULL past the last */
const Command *command_find(const char *name, Error *error);
bool command_has_option(const Command *command, const char *name);

/* "kfold [K] [NAME=VALUE...]". The caller frees it. */
char *command_usage(const Command *command);

struct Call {
    const Command *command;
    const State *state; /* follows call_edit() */
    const char *rest;   /* the text after the name */
    Words words;        /* the plain words */
    Words options;      /* the name=value words */
    Report *report;
    Job *job;
    Error *error;
    Workspace *workspace;
    struct CallPrivate *hidden;
};

/* A draft of the state, which becomes the workspace's only if the command succeeds. */
State *call_edit(Call *call);

/* One of the command's options, checked, or its default. Its `text` is NULL if it has neither. */
const ParamValue *call_option(const Call *call, const char *name);
bool call_given(const Call *call, const char *name);

/* The plain word at `position` as a number, or the spec's default where there is no such word. */
bool call_number(const Call *call, size_t position, const ParamSpec *spec, double *number);

/* Which of the command's keywords its first word is. `noun` says what they are, for the error. */
bool call_keyword(const Call *call, const char *noun, size_t *index);

bool call_require_table(const Call *call);

/* Whether `target` is about to overrule the target that this command guesses. */
bool call_target_follows(const Call *call);

/* Whether this is a live refresh, which must refuse a job that is estimated to be long. */
bool call_unattended(const Call *call);

/* Runs further commands, which report for themselves. If one fails, its report stands for this. */
bool call_run_commands(Call *call, const char *commands, const char *origin);

/* Shows unfinished results, where someone is watching. Takes over the reference. */
void call_show_partial(Call *call, Report *partial);

/* Records that a file was read as data, so that it is never overwritten. */
void call_protect_input(Call *call, const char *path);

/* Opens a file to write: never one read as data, and at the prompt only after asking. */
bool call_open_output(Call *call, const char *path, OutFile *file);

/* Something worked out from the state. The workspace keeps the latest of each kind for as long as
 * `same` holds, so the panes and the prompt do not repeat each other's work. */
typedef struct {
    bool (*same)(const State *a, const State *b);
    void *(*make)(Call *call, Strings *notes); /* NULL, with the call's error, on failure */
    void (*free)(void *value);
} MemoKind;

/* Valid until the command returns. Adds its notes to the report, whether new or kept. */
const void *call_memo(Call *call, const MemoKind *kind);
