#include "tui/foreground.h"

#include "command/script.h"

#include <stdlib.h>
#include <string.h>

/* Of the command that a statement starts with; NULL if there is no such command. */
static const Command *named_by(char *statement)
{
    statement[strcspn(statement, " \t")] = '\0';
    return command_find(statement, &(Error){0});
}

const Command *sole_command(const char *commands)
{
    static const Command none = {.name = ""};
    ScriptCursor cursor = {.at = commands};
    char *first = script_next(&cursor);
    char *second = script_next(&cursor);
    const Command *command = first && !second ? named_by(first) : NULL;
    free(first);
    free(second);
    return command ? command : &none;
}

bool foreground_is_writing(const Foreground *foreground)
{
    ScriptCursor cursor = {.at = foreground->worker.busy ? foreground->running.commands : ""};
    bool writes = false;
    for (char *statement; (statement = script_next(&cursor)); free(statement)) {
        const Command *command = named_by(statement);
        writes |= command && command->writes;
    }
    return writes;
}

static bool is_shown_ahead(const Request *request)
{
    return request->source == FROM_KEY && sole_command(request->commands)->sets;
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
    if (foreground->running.plot) {
        workspace_set_last_plot(foreground->workspace, foreground->running.plot);
    }
    workspace_run(foreground->workspace, foreground->running.commands, NULL, &host, &worker->job);
}

void foreground_submit(Foreground *foreground, const char *commands, Source source, Report *plot)
{
    *(Request *)PUSH(foreground->waiting, foreground->waiting_count) =
        (Request){mem_string(commands), source, clock_seconds(), plot ? report_retain(plot) : NULL};
}

static void request_free(Request request)
{
    free(request.commands);
    report_release(request.plot);
}

static Request take_waiting(Foreground *foreground, size_t index)
{
    Request *place = &foreground->waiting[index];
    const Request request = *place;
    foreground->waiting_count--;
    memmove(place, place + 1, (foreground->waiting_count - index) * sizeof *place);
    return request;
}

bool foreground_advance(Foreground *foreground)
{
    if (foreground->worker.busy || foreground->waiting_count == 0) {
        return false;
    }
    request_free(foreground->running);
    foreground->running = take_waiting(foreground, 0);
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
            request_free(foreground->waiting[i]);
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

void foreground_drop_last_retrace(Foreground *foreground)
{
    for (size_t i = foreground->waiting_count; i-- > 0;) {
        const Request *request = &foreground->waiting[i];
        if (is_shown_ahead(request) && sole_command(request->commands)->turn == TURN_RETRACE) {
            request_free(take_waiting(foreground, i));
            return;
        }
    }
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
    request_free(foreground->running);
}
