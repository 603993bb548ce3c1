#include "tui/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGWINCH, SIGTSTP, SIGCONT};

static struct sigaction former[COUNT_OF(caught)];
static atomic_bool arrived[NSIG];
static atomic_int ending;
static _Atomic(Job *) cancellable;
static int wake_pipe[2] = {-1, -1};

void signals_wake(void)
{
    const ssize_t written = write(wake_pipe[1], "", 1);
    (void)written; /* a full pipe wakes the loop just as well */
}

static void on_signal(int number)
{
    const int saved_errno = errno;
    const bool ends = number == SIGTERM || number == SIGHUP;
    Job *job = atomic_load(&cancellable);
    if (job && (ends || number == SIGINT)) {
        job_cancel(job); /* NOLINT(bugprone-signal-handler): it only sets a flag */
    }
    if (ends) {
        atomic_store(&ending, number);
    }
    atomic_store(&arrived[number], true);
    signals_wake();
    errno = saved_errno;
}

static const struct sigaction catching = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

bool signals_start(Error *error)
{
    if (pipe2(wake_pipe, O_CLOEXEC | O_NONBLOCK) != 0) {
        return FAIL(error, "cannot make a pipe: %s", strerror(errno));
    }
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        sigaction(caught[i], &catching, &former[i]);
    }
    return true;
}

void signals_stop(void)
{
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        sigaction(caught[i], &former[i], NULL);
    }
    close(wake_pipe[0]);
    close(wake_pipe[1]);
}

int signals_descriptor(void)
{
    return wake_pipe[0];
}

void signals_drain(void)
{
    char bytes[256];
    while (read(wake_pipe[0], bytes, sizeof bytes) > 0) {
    }
}

bool signals_take(int number)
{
    return atomic_exchange(&arrived[number], false);
}

int signals_ending(void)
{
    return atomic_load(&ending);
}

void signals_cancel(Job *job)
{
    atomic_store(&cancellable, job);
}

void signals_catch_suspension(bool wanted)
{
    sigaction(SIGTSTP, wanted ? &catching : &(const struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

void signals_suspend(void)
{
    signals_catch_suspension(false);
    kill(0, SIGTSTP); /* the whole group, so that the shell sees a pipeline or wrapper stop too */
    signals_catch_suspension(true);
}
