#include "base/pace.h"
#include "base/tasks.h"
#include "command/printer.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { TICK_NANOSECONDS = 250000000, BAR_CELLS = 24, LINE_CELLS = 70 };

static const double quiet_seconds = 0.7;

/* Without a terminal, the time left is told after so many seconds, if it is more than so many. */
static const double settled_seconds = 5;
static const double worth_telling_seconds = 20;

struct Ticker {
    const Job *job;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop;
    double started;
    Pace pace;
    double told_length; /* of the stage, as last foretold */
    bool on_terminal, drawn, stopping;
};

static void draw(Ticker *ticker, double left)
{
    const double elapsed = clock_seconds() - ticker->started;
    const double done = job_progress(ticker->job);
    const char *label = atomic_load(&ticker->job->label);
    if (elapsed < quiet_seconds || !label) {
        return;
    }
    Text line = {0};
    text_add(&line, "%.24s [", label);
    for (int cell = 0; cell < BAR_CELLS; cell++) {
        text_add(&line, "%c", cell + 1 <= done * BAR_CELLS ? '#' : '.');
    }
    text_add(&line, "]");
    if (!isnan(left)) {
        text_add(&line, " %s left", number_duration(left).chars);
    }
    fprintf(stderr, "\r%-*s", LINE_CELLS, line.chars);
    fflush(stderr);
    ticker->drawn = true;
    text_free(&line);
}

/* For a log: one line, and another only if the job proves twice or half as long. */
static void tell(Ticker *ticker, double left, double now)
{
    const bool just_measured = ticker->pace.newer.time == now;
    const double spent = now - ticker->pace.begun;
    const double length = spent + left;
    const char *label = atomic_load(&ticker->job->label);
    if (spent < settled_seconds) {
        ticker->told_length = 0;
    } else if (label && just_measured && left > worth_telling_seconds &&
               (length > 2 * ticker->told_length || 2 * length < ticker->told_length)) {
        fprintf(stderr, "%s: about %s left\n", label, number_duration(left).chars);
        ticker->told_length = length;
    }
}

static void *tick(void *argument)
{
    Ticker *ticker = argument;
    pthread_mutex_lock(&ticker->lock);
    while (!ticker->stopping) {
        const double now = clock_seconds();
        const double left = pace_left(&ticker->pace, ticker->job, now);
        if (ticker->on_terminal) {
            draw(ticker, left);
        } else {
            tell(ticker, left, now);
        }
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += TICK_NANOSECONDS;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        pthread_cond_timedwait(&ticker->stop, &ticker->lock, &until);
    }
    pthread_mutex_unlock(&ticker->lock);
    return NULL;
}

Ticker *ticker_start(const Job *job)
{
    Ticker *ticker = mem_small(1, sizeof *ticker);
    *ticker = (Ticker){.job = job,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .stop = PTHREAD_COND_INITIALIZER,
                       .started = clock_seconds(),
                       .on_terminal = isatty(STDERR_FILENO)};
    if (!thread_start(&ticker->thread, tick, ticker)) {
        free(ticker);
        return NULL;
    }
    return ticker;
}

void ticker_hide(Ticker *ticker)
{
    if (!ticker) {
        return;
    }
    pthread_mutex_lock(&ticker->lock);
    if (ticker->drawn) {
        fprintf(stderr, "\r%*s\r", LINE_CELLS, "");
        fflush(stderr);
        ticker->drawn = false;
    }
}

void ticker_show(Ticker *ticker)
{
    if (ticker) {
        ticker->started = job_progress(ticker->job) > 0 && job_progress(ticker->job) < 1
                              ? ticker->started
                              : clock_seconds();
        pthread_mutex_unlock(&ticker->lock);
    }
}

void ticker_stop(Ticker *ticker)
{
    if (!ticker) {
        return;
    }
    ticker_hide(ticker);
    ticker->stopping = true;
    pthread_cond_signal(&ticker->stop);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
    free(ticker);
}
