/* The latest dataset, fit and evaluation, kept for whichever command or pane asks next. */
#include "command/internal.h"

#include <stdlib.h>

struct Memo {
    atomic_size_t references;
    const MemoKind *kind;
    State *state;
    void *value;
    Strings notes;
    Memos sources; /* those it was made from, and may point into */
};

static void hold(Memos *memos, Memo *memo)
{
    atomic_fetch_add(&memo->references, 1);
    *(Memo **)PUSH(memos->items, memos->count) = memo;
}

void memos_release(Memos *memos)
{
    for (size_t i = 0; i < memos->count; i++) {
        Memo *memo = memos->items[i];
        if (atomic_fetch_sub(&memo->references, 1) == 1) {
            memo->kind->free(memo->value);
            memos_release(&memo->sources);
            strings_free(&memo->notes);
            state_release(memo->state);
            free(memo);
        }
    }
    free(memos->items);
    *memos = (Memos){0};
}

static Memo *find(const Memos *memos, const MemoKind *kind, const State *state)
{
    for (size_t i = 0; i < memos->count; i++) {
        Memo *memo = memos->items[i];
        if (memo->kind == kind && kind->same(memo->state, state)) {
            return memo;
        }
    }
    return NULL;
}

/* Makes `memo`, which may be NULL, the workspace's only one of its kind. */
static void keep(Workspace *root, const MemoKind *kind, Memo *memo)
{
    pthread_mutex_lock(&root->lock);
    Memos old = root->memos;
    root->memos = (Memos){0};
    for (size_t i = 0; i < old.count; i++) {
        if (old.items[i]->kind != kind) {
            hold(&root->memos, old.items[i]);
        }
    }
    if (memo) {
        hold(&root->memos, memo);
    }
    pthread_mutex_unlock(&root->lock);
    memos_release(&old);
}

static Memo *make(Call *call, const MemoKind *kind)
{
    Workspace *root = call->workspace->root;
    Memos *held = &call->hidden->held;
    const size_t first_source = held->count;
    keep(root, kind, NULL); /* so that two large ones are not in memory at once */
    Strings notes = {0};
    void *value = kind->make(call, &notes);
    if (!value) {
        strings_free(&notes);
        return NULL;
    }
    Memo *memo = mem_small(1, sizeof *memo);
    *memo = (Memo){.kind = kind, .state = state_copy(call->state), .value = value, .notes = notes};
    for (size_t i = first_source; i < held->count; i++) {
        hold(&memo->sources, held->items[i]);
    }
    hold(held, memo);
    keep(root, kind, memo);
    return memo;
}

static void add_notes(Report *report, const Memo *memo)
{
    for (size_t i = 0; i < memo->sources.count; i++) {
        add_notes(report, memo->sources.items[i]);
    }
    report_notes(report, &memo->notes);
}

const void *call_memo(Call *call, const MemoKind *kind)
{
    Workspace *root = call->workspace->root;
    pthread_mutex_lock(&root->lock);
    Memo *memo = find(&call->hidden->held, kind, call->state);
    memo = memo ? memo : find(&root->memos, kind, call->state);
    if (memo) {
        hold(&call->hidden->held, memo);
    }
    pthread_mutex_unlock(&root->lock);
    memo = memo ? memo : make(call, kind);
    if (!memo) {
        return NULL;
    }
    add_notes(call->report, memo);
    return memo->value;
}
