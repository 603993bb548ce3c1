/* The yes-or-no question on the status line, and stopping a job with or without one. */
#include "tui/app.h"

#include <stdlib.h>

/* A job that has run this long is not thrown away by a stray key. */
#define PRECIOUS_SECONDS 10.0

void question_ask_to_stop(App *app, QuestionKind reason)
{
    app->question = text_format("A command is still running. Stop it and %s?",
                                reason == QUESTION_QUIT ? "quit" : "change the settings");
    app->question_kind = reason;
}

static void stop_job(App *app, QuestionKind reason)
{
    if (reason == QUESTION_QUIT) {
        app->quitting = true;
    } else {
        worker_cancel(&app->foreground.worker);
    }
}

void question_stop_job(App *app, QuestionKind reason)
{
    const Foreground *foreground = &app->foreground;
    bool precious = foreground_is_writing(foreground) ||
                    (foreground->worker.busy &&
                     clock_seconds() - foreground->worker.started > PRECIOUS_SECONDS);
    for (size_t i = 0; reason == QUESTION_QUIT && i < foreground->waiting_count; i++) {
        precious |= foreground->waiting[i].source == FROM_PROMPT;
    }
    (precious ? question_ask_to_stop : stop_job)(app, reason);
}

static void close_question(App *app)
{
    free(app->question);
    app->question = NULL;
    app->question_kind = QUESTION_COMMAND;
}

void question_job_ended(App *app)
{
    app->quitting |= app->question_kind == QUESTION_QUIT && app->foreground.waiting_count == 0;
    if (app->question_kind == QUESTION_RETRACE) {
        close_question(app);
    }
}

void question_answer(App *app, bool yes)
{
    if (app->question_kind == QUESTION_COMMAND) {
        worker_answer(&app->foreground.worker, yes);
    } else if (yes) {
        stop_job(app, app->question_kind);
    } else if (app->question_kind == QUESTION_RETRACE) {
        foreground_drop_last_retrace(&app->foreground);
        app->look_ahead = true;
        status_clear(&app->status);
    }
    close_question(app);
}
