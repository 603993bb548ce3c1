/* The latest dataset, fit and evaluation, kept for whichever command or pane asks next. */
#include "command/internal.h"

#include <stdlib.h>
#include <time.h>

enum { POLL_NANOSECONDS = 2000000 };

struct Memo {
    atomic_size_t references;
    const MemoKind *kind;
    State *state;
    void *value; /* NULL while it is being made */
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
            if (memo->value) {
                memo->kind->free(memo->value);
            }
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

/* With the lock held, leaves the workspace without `unwanted`, or else without any finished memo
 * of this kind. Returns the old list, to be released outside the lock. */
static Memos drop(Workspace *root, const MemoKind *kind, const Memo *unwanted)
{
    const Memos old = root->memos;
    root->memos = (Memos){0};
    for (size_t i = 0; i < old.count; i++) {
        Memo *memo = old.items[i];
        if (unwanted ? memo != unwanted : memo->kind != kind || !memo->value) {
            hold(&root->memos, memo);
        }
    }
    return old;
}

/* With the lock held: the finished memo, after waiting if another thread is making it. */
static Memo *await(Call *call, const MemoKind *kind)
{
    Workspace *root = call->workspace->root;
    Memo *memo = NULL;
    while ((memo = find(&root->memos, kind, call->state)) && !memo->value) {
        if (job_cancelled(call->job)) {
            return NULL;
        }
        pthread_mutex_unlock(&root->lock);
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
        pthread_mutex_lock(&root->lock);
    }
    return memo;
}

/* Called with the lock held, and lets go of it. */
static Memo *make(Call *call, const MemoKind *kind)
{
    Workspace *root = call->workspace->root;
    Memos *held = &call->hidden->held;
    Memo *memo = mem_small(1, sizeof *memo);
    *memo = (Memo){.kind = kind, .state = state_copy(call->state)};
    Memos old = drop(root, kind, NULL); /* so that two large ones are not in memory at once */
    hold(&root->memos, memo);
    pthread_mutex_unlock(&root->lock);
    memos_release(&old);

    const size_t first_source = held->count;
    void *value = job_check(call->job, call->error) ? kind->make(call, &memo->notes) : NULL;
    for (size_t i = first_source; value && i < held->count; i++) {
        hold(&memo->sources, held->items[i]);
    }

    pthread_mutex_lock(&root->lock);
    if (value) {
        memo->value = value;
        hold(held, memo);
    } else {
        old = drop(root, kind, memo);
    }
    pthread_mutex_unlock(&root->lock);
    memos_release(&old);
    return value ? memo : NULL;
}

void memo_keep(Call *call, const MemoKind *kind, void *value)
{
    Workspace *root = call->workspace->root;
    Memo *memo = mem_small(1, sizeof *memo);
    *memo = (Memo){.kind = kind, .state = state_copy(call->state), .value = value};
    hold(&call->hidden->held, memo);
    pthread_mutex_lock(&root->lock);
    Memos old = drop(root, kind, NULL);
    hold(&root->memos, memo);
    pthread_mutex_unlock(&root->lock);
    memos_release(&old);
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
    memo = memo ? memo : await(call, kind);
    if (memo) {
        hold(&call->hidden->held, memo);
        pthread_mutex_unlock(&root->lock);
    } else {
        memo = make(call, kind);
    }
    if (!memo) {
        return NULL;
    }
    add_notes(call->report, memo);
    return memo->value;
}
