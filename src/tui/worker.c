#include "tui/worker.h"

#include "base/tasks.h"
#include "tui/signals.h"

#include <stdlib.h>
#include <time.h>

enum { CLOSING_SECONDS = 3 };

static void *serve(void *self)
{
    Worker *worker = self;
    pthread_mutex_lock(&worker->lock);
    while (worker->work || !worker->closing) {
        if (!worker->work) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        Work *work = worker->work;
        worker->work = NULL;
        pthread_mutex_unlock(&worker->lock);
        work(worker, worker->context);
        worker_send(worker, (Mail){.kind = MAIL_DONE});
        pthread_mutex_lock(&worker->lock);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

bool worker_open(Worker *worker, Runner *runner, Error *error)
{
    *worker = (Worker){.job = {.runner = runner}};
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->changed, NULL);
    return thread_start(&worker->thread, serve, worker) ||
           FAIL(error, "cannot start a thread; try --plain");
}

void worker_start(Worker *worker, Work *work, void *context)
{
    worker->busy = true;
    worker->started = clock_seconds();
    pthread_mutex_lock(&worker->lock);
    atomic_store(&worker->job.cancelled, false);
    job_begin(&worker->job, NULL);
    worker->work = work;
    worker->context = context;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

bool worker_take(Worker *worker, Mail *mail)
{
    pthread_mutex_lock(&worker->lock);
    const bool any = worker->mail_taken < worker->mail_count;
    if (any) {
        *mail = worker->mail[worker->mail_taken++];
        worker->busy &= mail->kind != MAIL_DONE;
    } else {
        free(worker->mail);
        worker->mail = NULL;
        worker->mail_count = worker->mail_taken = 0;
    }
    pthread_mutex_unlock(&worker->lock);
    return any;
}

void worker_answer(Worker *worker, bool yes)
{
    pthread_mutex_lock(&worker->lock);
    worker->answered = true;
    worker->answer = yes;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

void worker_cancel(Worker *worker)
{
    job_cancel(&worker->job);
    worker_answer(worker, false);
}

bool worker_close(Worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->closing = true;
    pthread_mutex_unlock(&worker->lock);
    worker_cancel(worker);

    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += CLOSING_SECONDS;
    if (pthread_timedjoin_np(worker->thread, NULL, &deadline) != 0) {
        return false;
    }
    for (Mail mail; worker_take(worker, &mail);) {
        mail_release(&mail);
    }
    pthread_mutex_destroy(&worker->lock);
    pthread_cond_destroy(&worker->changed);
    return true;
}

void worker_send_all(Worker *worker, const Mail *mail, size_t count)
{
    pthread_mutex_lock(&worker->lock);
    for (size_t i = 0; i < count; i++) {
        *(Mail *)PUSH(worker->mail, worker->mail_count) = mail[i];
    }
    pthread_mutex_unlock(&worker->lock);
    signals_wake();
}

void worker_send(Worker *worker, Mail mail)
{
    worker_send_all(worker, &mail, 1);
}

bool worker_ask(Worker *worker, const char *question)
{
    Report *report = report_new("", "");
    report_line(report, "%s", question);
    pthread_mutex_lock(&worker->lock);
    worker->answered = job_cancelled(&worker->job);
    worker->answer = false;
    pthread_mutex_unlock(&worker->lock);
    worker_send(worker, (Mail){.kind = MAIL_QUESTION, .report = report});

    pthread_mutex_lock(&worker->lock);
    while (!worker->answered) {
        pthread_cond_wait(&worker->changed, &worker->lock);
    }
    const bool yes = worker->answer;
    pthread_mutex_unlock(&worker->lock);
    return yes;
}

void mail_release(Mail *mail)
{
    report_release(mail->report);
    state_release(mail->state);
}

bool keep_last_report(void *self, Report *report, Error *error)
{
    (void)error;
    Report **kept = (Report **)self;
    report_release(*kept);
    *kept = report_retain(report);
    return true;
}
