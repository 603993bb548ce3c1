#include "command/printer.h"

#include "base/unicode.h"
#include "render/render.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80, WIDEST_UNASKED = 120, USUAL_PLOT_HEIGHT = 18 };

static bool stdout_yielded;

void printer_yield_stdout(void)
{
    stdout_yielded = true;
    setvbuf(stderr, nullptr, _IOLBF, BUFSIZ); /* reports are written in small pieces */
}

FILE *printer_stream(void)
{
    return stdout_yielded ? stderr : stdout;
}

Layout printer_layout(const Options *options)
{
    struct winsize terminal = {0};
    const bool sized =
        ioctl(fileno(printer_stream()), TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0;
    const size_t width = sized ? MIN((size_t)terminal.ws_col, WIDEST_UNASKED) : USUAL_WIDTH;
    return (Layout){.width = options->width ? options->width : width,
                    .plot_height = options->height ? options->height : USUAL_PLOT_HEIGHT,
                    .braille = options->braille};
}

static bool wants_colour(const Options *options, FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return options->colour && !(refusal && *refusal) && terminal && !text_equal(terminal, "dumb") &&
           isatty(fileno(stream));
}

/* Notes and errors are never wrapped, so that logs can be searched for them. */
static void print_aside(const char *label, const char *text)
{
    char *printable = unicode_printable(text);
    fprintf(stderr, "%s: %s\n", label, printable);
    free(printable);
}

static void print_notes(const Report *report)
{
    for (size_t i = 0; i < report->notes.count; i++) {
        print_aside("note", report->notes.items[i]);
    }
}

static void print_text(Workspace *workspace, const Report *report)
{
    State *state = workspace_state(workspace);
    const Layout layout = printer_layout(&state->options);
    Page page = {0};
    render_report(&page, report, &layout);
    page_write(&page, wants_colour(&state->options, printer_stream()), printer_stream());
    page_free(&page);
    state_release(state);
}

bool printer_print(Workspace *workspace, const Report *report, bool json, const Job *job,
                   Error *error)
{
    FILE *stream = printer_stream();
    bool written = true;
    if (json) {
        written = render_json(report, stream, job, error);
    } else {
        print_text(workspace, report);
    }
    if (fflush(stream) != 0 || ferror(stream)) {
        written = FAIL(error, "cannot write to standard %s: %s",
                       stdout_yielded ? "error" : "output", strerror(errno));
    }
    if (!json) {
        print_notes(report);
    }
    if (report->error.kind != ERROR_NONE) {
        printer_error(&report->error);
    }
    return written;
}

void printer_error(const Error *error)
{
    print_aside("fitscope", error->message);
}

void printer_partial(const Report *partial)
{
    /* Unfinished tables would only be printed again. */
    if (partial->block_count == 0) {
        print_notes(partial);
    }
}
