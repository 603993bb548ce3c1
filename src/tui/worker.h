/* A thread that runs one piece of work at a time for the event loop, and the mail that it sends
 * back. The loop keeps all queues and decisions to itself. */
#pragma once

#include "base/job.h"
#include "command/state.h"
#include "report/report.h"

#include <pthread.h>

typedef enum {
    MAIL_REPORT,   /* a command finished, and left `state` */
    MAIL_PARTIAL,  /* its results so far */
    MAIL_QUESTION, /* the report's headline, which waits for worker_answer() */
    MAIL_STATE,    /* the settings that a refresh is about to show */
    MAIL_PROGRESS, /* there is more to draw */
    MAIL_DONE,     /* the worker is idle again */
} MailKind;

/* Its references pass to whoever takes it. */
typedef struct {
    MailKind kind;
    Report *report;
    State *state;
    size_t tag;
} Mail;

typedef struct Worker Worker;
typedef void Work(Worker *worker, void *context);

struct Worker {
    Job job;
    bool busy;      /* from worker_start() until its MAIL_DONE is taken */
    double started; /* both are for the loop alone */

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Work *work;
    void *context;
    Mail *mail;
    size_t mail_count, mail_taken;
    bool closing, answered, answer;
};

/* For the loop. */
bool worker_open(Worker *worker, Runner *runner, Error *error);
void worker_start(Worker *worker, Work *work, void *context); /* while it is not busy */
bool worker_take(Worker *worker, Mail *mail);
void worker_answer(Worker *worker, bool yes);
void worker_cancel(Worker *worker); /* also answers no */

/* False if the work did not stop within a few seconds, so that what it uses may not be freed. */
bool worker_close(Worker *worker);

/* For the work. */
void worker_send(Worker *worker, Mail mail);
void worker_send_all(Worker *worker, const Mail *mail, size_t count); /* to be taken together */
bool worker_ask(Worker *worker, const char *question);

void mail_release(Mail *mail);

/* A Host.on_report whose `self` is the address of a Report pointer that starts as NULL. */
bool keep_last_report(void *self, Report *report, Error *error);
