#include "support/session.h"

#include "base/tasks.h"
#include "cli/process.h"
#include "render/render.h"

#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct Session {
    Runner *runner;
    Workspace *workspace;
    Report *report;
    json_t *record;
    char *text, *folder;
    Strings paths;
};

Session *session_new(void)
{
    process_set_up();
    Session *session = mem_small(1, sizeof *session);
    session->runner = runner_new(0);
    session->workspace = workspace_new(session->runner);
    return session;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

void session_free(Session *session)
{
    workspace_free(session->workspace);
    runner_free(session->runner);
    report_release(session->report);
    json_decref(session->record);
    if (session->folder) {
        nftw(session->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    strings_free(&session->paths);
    free(session->folder);
    free(session->text);
    free(session);
}

Workspace *session_workspace(Session *session)
{
    return session->workspace;
}

static bool keep_report(void *self, Report *report, Error *error)
{
    Session *session = self;
    report_release(session->report);
    session->report = report_retain(report);
    json_decref(session->record);
    session->record = NULL;
    return true;
}

static ErrorKind run(Session *session, const char *commands)
{
    Job job = {.runner = session->runner};
    const Host host = {.self = session, .on_report = keep_report};
    return workspace_run(session->workspace, commands, NULL, &host, &job);
}

void session_run(Session *session, const char *format, ...)
{
    Text commands = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&commands, format, arguments);
    va_end(arguments);
    const ErrorKind outcome = run(session, commands.chars);
    text_free(&commands);
    if (outcome != ERROR_NONE) {
        fail_msg("%s: %s", session->report->statement, session->report->error.message);
    }
}

ErrorKind session_try(Session *session, const char *commands)
{
    return workspace_run(session_workspace(session), commands, NULL, &(Host){0}, &(Job){0});
}

void session_refuses(Session *session, const char *commands, const char *fragment)
{
    if (run(session, commands) == ERROR_NONE) {
        fail_msg("'%s' was accepted", commands);
    }
    if (!strstr(session->report->error.message, fragment)) {
        fail_msg("'%s' said \"%s\", without \"%s\"", commands, session->report->error.message,
                 fragment);
    }
}

static json_t *last_record(Session *session)
{
    if (!session->record) {
        char *line = NULL;
        size_t length = 0;
        FILE *stream = open_memstream(&line, &length);
        Error error;
        assert_true(render_json(session->report, stream, NULL, &error));
        fclose(stream);
        session->record = json_loads(line, 0, NULL);
        free(line);
    }
    return session->record;
}

static json_t *step_into(json_t *value, const char *step)
{
    if (!json_is_array(value)) {
        return json_object_get(value, step);
    }
    if (!step[strspn(step, "0123456789")]) {
        return json_array_get(value, strtoul(step, NULL, 10));
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        if (text_equal(json_string_value(json_object_get(item, "name")), step)) {
            return item;
        }
    }
    return NULL;
}

json_t *session_json(Session *session, const char *path)
{
    json_t *value = last_record(session);
    char *steps = mem_string(path);
    char *rest = NULL;
    for (char *step = strtok_r(steps, "/", &rest); step; step = strtok_r(NULL, "/", &rest)) {
        value = step_into(value, step);
    }
    free(steps);
    if (!value) {
        fail_msg("'%s' gave no %s", session->report->statement, path);
    }
    return value;
}

double session_number(Session *session, const char *path)
{
    const json_t *value = session_json(session, path);
    if (!json_is_number(value) && !json_is_null(value)) {
        fail_msg("%s is not a number", path);
    }
    return json_is_null(value) ? NAN : json_number_value(value);
}

const char *session_string(Session *session, const char *path)
{
    const char *text = json_string_value(session_json(session, path));
    if (!text) {
        fail_msg("%s is not a string", path);
    }
    return text ? text : "";
}

bool session_noted(Session *session, const char *fragment)
{
    bool found = false;
    for (size_t i = 0; i < session->report->notes.count; i++) {
        found = found || strstr(session->report->notes.items[i], fragment);
    }
    return found;
}

const char *session_text(Session *session)
{
    Page page = {0};
    render_report(&page, session->report, &(Layout){.width = 80, .plot_height = 18});
    free(session->text);
    size_t length = 0;
    FILE *stream = open_memstream(&session->text, &length);
    page_write(&page, false, stream);
    fclose(stream);
    page_free(&page);
    return session->text;
}

const char *session_file(Session *session, const char *name, const char *contents)
{
    if (!session->folder) {
        session->folder = mem_string("/tmp/fitscope-test-XXXXXX");
        assert_non_null(mkdtemp(session->folder));
    }
    strings_add(&session->paths, "%s/%s", session->folder, name);
    const char *path = session->paths.items[session->paths.count - 1];
    if (contents) {
        FILE *file = fopen(path, "w");
        assert_non_null(file);
        fputs(contents, file);
        assert_int_equal(fclose(file), 0);
    }
    return path;
}

void check_near(double value, double expected, double tolerance, const char *file, int line)
{
    if (!(fabs(value - expected) <= tolerance)) {
        print_error("%.17g is not within %g of %.17g\n", value, tolerance, expected);
        _fail(file, line);
    }
}
