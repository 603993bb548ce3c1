/* What the files of this folder share. Commands do not include it. */
#pragma once

#include "command/command.h"
#include "command/script.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct Memo Memo;

typedef struct {
    Memo **items;
    size_t count;
} Memos;

void memos_release(Memos *memos);

/* Gives call_memo() its value for the current state, and takes it over. */
void memo_keep(Call *call, const MemoKind *kind, void *value);

typedef struct {
    State *state;
    char *statement;
} Change;

typedef struct {
    Change *items;
    size_t count;
} Changes;

typedef struct {
    dev_t device;
    ino_t inode;
    char *path; /* an editor gives the same file a new inode */
} InputFile;

struct Workspace {
    Runner *runner;
    Workspace *root;      /* itself, unless it is a fork */
    pthread_mutex_t lock; /* over `state` and, in the root, `memos` */
    State *state;
    Memos memos;
    Searches *searches; /* the root's */
    Changes undo, redo;
    Run *runs;
    size_t run_count;
    size_t retained_bytes; /* counted at the last trim, and replaced since */
    InheritedRuns inherited;
    Report *last_table, *last_plot;
    Variables variables;
    InputFile *inputs;
    size_t input_count;
    WorkspaceObserver *observer;
    void *observer_self;
    size_t depth; /* of command files */
    atomic_bool quitting;
};

/* The size of the columns that `old` has and `now` does not, or a little more. */
size_t retention_bytes_replaced(const State *old, const State *now);

/* If the history holds too much, turns the states of older runs into outlines. Returns how many of
 * the oldest undo steps have to go too. */
size_t retention_trim(Workspace *workspace);

struct CallPrivate {
    const Host *host;
    State *draft;
    ParamValue *options; /* by position in the command's list */
    Memos held;
    double announced; /* the seconds that it has said it may take, or 0 */
    bool reported;    /* a command inside this one has told of the failure */
};

/* Finds the command, checks its words and runs it. */
bool call_execute(Call *call, const char *statement);
void call_finish(Call *call);
