#include "harness.h"

#include "base/unicode.h"
#include "cli/process.h"
#include "command/script.h"
#include "render/render.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

/* Ticks are of CPU time, so a busy machine raises no false alarm. */
enum { TICK_MICROSECONDS = 100000, TICKS_TO_STOP = 100 };

static Job job;
static volatile sig_atomic_t ticks;

void require(bool holds, const char *promise)
{
    if (!holds) {
        fprintf(stderr, "broken promise: %s\n", promise);
        abort();
    }
}

/* Takes the place of the handler in BLAS and LAPACK, which prints a line and carries on. */
void xerbla_(void);
void xerbla_(void)
{
    require(false, "BLAS and LAPACK are given valid arguments");
}

static void on_tick(int number)
{
    (void)number;
    job_cancel(&job);
    if (++ticks == TICKS_TO_STOP) {
        abort(); /* the stack shows the loop that ignores its job */
    }
}

static void tick_every(suseconds_t microseconds)
{
    const struct timeval period = {.tv_usec = microseconds};
    setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
    ticks = 0;
}

Workspace *harness_workspace(void)
{
    static bool ready;
    if (!ready) {
        process_set_up();
        require(freopen("/dev/null", "r", stdin) != NULL, "standard input is empty");
        sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART},
                  NULL);
        ready = true;
    }
    return workspace_new(NULL);
}

static void check_text(const Report *report)
{
    const Layout layout = {.width = 55, .plot_height = 10};
    Page page = {0};
    render_report(&page, report, &layout);
    render_notes(&page, report, &layout);
    for (const Line *line = page.lines; line && line < page.lines + page.count; line++) {
        for (size_t i = 0; i < line->span_count; i++) {
            char *printable = unicode_printable(line->spans[i].text);
            require(text_equal(printable, line->spans[i].text), "only printable text is shown");
            free(printable);
        }
    }
    page_free(&page);
}

static bool check_report(void *self, Report *report, Error *error)
{
    (void)self;
    require(report->error.kind == ERROR_NONE || *report->error.message, "a failure has a message");
    check_text(report);
    FILE *nowhere = fopen("/dev/null", "we");
    require(nowhere && render_json(report, nowhere, NULL, error), "a report has a JSON record");
    fclose(nowhere);
    return true;
}

bool harness_run(Workspace *workspace, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    char *statement = script_next(&(ScriptCursor){.at = text_chars(&text)});

    const Host host = {.on_report = check_report, .unattended = true, .discard_files = true};
    job = (Job){0};
    tick_every(TICK_MICROSECONDS);
    const bool ok =
        statement && workspace_run(workspace, statement, NULL, &host, &job) == ERROR_NONE;
    tick_every(0);
    free(statement);
    text_free(&text);
    return ok;
}

const char *harness_file(const void *bytes, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", MFD_CLOEXEC);
        (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    }
    require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes, size, 0) == (ssize_t)size,
            "the input is written");
    return path;
}
