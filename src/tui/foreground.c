#include "tui/foreground.h"

#include "command/command.h"
#include "command/script.h"

#include <stdlib.h>
#include <string.h>

/* NULL unless there is just one command. The caller frees it. */
static char *sole_name(const char *commands)
{
    ScriptCursor cursor = {.at = commands};
    char *first = script_next(&cursor);
    char *second = script_next(&cursor);
    if (second) {
        free(first);
        free(second);
        return NULL;
    }
    if (first) {
        first[strcspn(first, " \t")] = '\0';
    }
    return first;
}

bool command_is_one_of(const char *commands, const char *const *names)
{
    char *name = sole_name(commands);
    const bool found = text_is_among(name, names);
    free(name);
    return found;
}

bool command_is_setting(const char *commands)
{
    char *name = sole_name(commands);
    const Command *command = name ? command_find(name, &(Error){0}) : NULL;
    free(name);
    return command && command->sets;
}

static bool is_shown_ahead(const Request *request)
{
    return request->source == FROM_KEY && command_is_setting(request->commands);
}

static bool send_report(void *self, Report *report, Error *error)
{
    (void)error;
    Foreground *foreground = self;
    worker_send(&foreground->worker, (Mail){.kind = MAIL_REPORT,
                                            .report = report_retain(report),
                                            .state = workspace_state(foreground->workspace)});
    return true;
}

static void send_partial(void *self, Report *partial)
{
    Foreground *foreground = self;
    worker_send(&foreground->worker, (Mail){.kind = MAIL_PARTIAL,
                                            .report = report_retain(partial),
                                            .state = workspace_state(foreground->workspace)});
}

static bool ask(void *self, const char *question)
{
    Foreground *foreground = self;
    return worker_ask(&foreground->worker, question);
}

static void run_request(Worker *worker, void *self)
{
    Foreground *foreground = self;
    const Host host = {
        .self = foreground, .on_report = send_report, .on_partial = send_partial, .confirm = ask};
    workspace_run(foreground->workspace, foreground->running.commands, NULL, &host, &worker->job);
}

void foreground_submit(Foreground *foreground, const char *commands, Source source)
{
    *(Request *)PUSH(foreground->waiting, foreground->waiting_count) =
        (Request){mem_string(commands), source, clock_seconds()};
}

bool foreground_advance(Foreground *foreground)
{
    if (foreground->worker.busy || foreground->waiting_count == 0) {
        return false;
    }
    free(foreground->running.commands);
    foreground->running = foreground->waiting[0];
    foreground->waiting_count--;
    memmove(foreground->waiting, foreground->waiting + 1,
            foreground->waiting_count * sizeof *foreground->waiting);
    worker_start(&foreground->worker, run_request, foreground);
    return true;
}

static size_t keep_only(Foreground *foreground, bool (*wanted)(const Request *))
{
    const size_t count = foreground->waiting_count;
    foreground->waiting_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (wanted && wanted(&foreground->waiting[i])) {
            foreground->waiting[foreground->waiting_count++] = foreground->waiting[i];
        } else {
            free(foreground->waiting[i].commands);
        }
    }
    return count - foreground->waiting_count;
}

size_t foreground_interrupt(Foreground *foreground)
{
    worker_cancel(&foreground->worker);
    return keep_only(foreground, is_shown_ahead);
}

static bool is_from_user(const Request *request)
{
    return request->source != FROM_STARTUP;
}

void foreground_drop_startup(Foreground *foreground)
{
    keep_only(foreground, is_from_user);
}

Strings foreground_pending_settings(const Foreground *foreground)
{
    Strings settings = {0};
    for (size_t i = 0; i < foreground->waiting_count; i++) {
        if (is_shown_ahead(&foreground->waiting[i])) {
            strings_add(&settings, "%s", foreground->waiting[i].commands);
        }
    }
    return settings;
}

void foreground_free(Foreground *foreground)
{
    keep_only(foreground, NULL);
    free(foreground->waiting);
    free(foreground->running.commands);
}
