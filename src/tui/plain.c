#include "tui/plain.h"

#include "base/unicode.h"
#include "command/printer.h"
#include "tui/editor.h"
#include "tui/signals.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/readline.h>

typedef struct {
    const TuiSetup *setup;
    FILE *keys;
    Job job;
    Ticker *ticker;
    bool failed; /* some command has */
} Plain;

/* Readline's hook takes no context. */
static struct {
    char *line;
    bool finished;
} entry;

bool setup_reads_input(const TuiSetup *setup)
{
    for (size_t i = 0; i < setup->startup.count; i++) {
        const char *command = setup->startup.items[i];
        if (text_equal(command, "load -") || text_starts_with(command, "load - ") ||
            text_equal(command, "source -")) {
            return true;
        }
    }
    return false;
}

static void on_line(char *line)
{
    entry.line = line;
    entry.finished = true;
    rl_callback_handler_remove();
}

static void suspend_editing(void)
{
    rl_cleanup_after_signal();
    signals_suspend();
    rl_reset_after_signal();
    rl_forced_update_display();
}

/* NULL at the end of the input, or when a signal ends the session. Ctrl-C gives an empty line. */
static char *read_line(const Plain *plain, const char *prompt)
{
    entry.finished = false;
    signals_catch_suspension(true);
    rl_callback_handler_install(prompt, on_line);
    while (!entry.finished) {
        struct pollfd sources[] = {{.fd = fileno(plain->keys), .events = POLLIN},
                                   {.fd = signals_descriptor(), .events = POLLIN}};
        poll(sources, COUNT_OF(sources), signals_ending() ? 0 : -1);
        signals_drain();
        if (signals_ending() || (sources[0].revents && !(sources[0].revents & POLLIN))) {
            on_line(NULL);
        } else if (signals_take(SIGINT)) {
            editor_abandon_line();
            on_line(mem_string(""));
            (void)fputs("^C\n", rl_outstream);
        } else if (signals_take(SIGTSTP)) {
            suspend_editing();
        } else if (signals_take(SIGWINCH)) {
            rl_resize_terminal();
        } else if (sources[0].revents) {
            editor_take_input();
        }
    }
    signals_catch_suspension(false);
    return entry.line;
}

static bool print_report(void *self, Report *report, Error *error)
{
    const Plain *plain = self;
    ticker_hide(plain->ticker);
    const bool printed =
        printer_print(plain->setup->workspace, report, plain->setup->json, &plain->job, error);
    ticker_show(plain->ticker);
    return printed;
}

static void print_partial(void *self, Report *partial)
{
    const Plain *plain = self;
    ticker_hide(plain->ticker);
    printer_partial(partial);
    ticker_show(plain->ticker);
}

static bool confirm(void *self, const char *question)
{
    const Plain *plain = self;
    char *printable = unicode_printable(question);
    char *prompt = text_format("%s (y/n) ", printable);
    ticker_hide(plain->ticker);
    char *answer = read_line(plain, prompt);
    ticker_show(plain->ticker);
    const bool yes = answer && (answer[0] == 'y' || answer[0] == 'Y');
    free(answer);
    free(prompt);
    free(printable);
    return yes;
}

static bool run_commands(Plain *plain, const char *commands)
{
    const Host host = {
        .self = plain, .on_report = print_report, .on_partial = print_partial, .confirm = confirm};
    plain->job = (Job){.runner = plain->setup->runner};
    plain->ticker = ticker_start(&plain->job);
    signals_cancel(&plain->job);
    const ErrorKind outcome =
        workspace_run(plain->setup->workspace, commands, NULL, &host, &plain->job);
    signals_cancel(NULL);
    ticker_stop(plain->ticker);
    plain->ticker = NULL;
    signals_take(SIGINT);
    (void)fflush(stdout);
    plain->failed = plain->failed || outcome != ERROR_NONE;
    return outcome == ERROR_NONE;
}

static void converse(Plain *plain)
{
    const TuiSetup *setup = plain->setup;
    for (size_t i = 0; i < setup->startup.count && !workspace_quitting(setup->workspace) &&
                       run_commands(plain, setup->startup.items[i]);
         i++) {
    }
    const bool typed = isatty(fileno(plain->keys));
    if (typed && !workspace_quitting(setup->workspace)) {
        (void)fputs("Type `help` for the commands, and `quit` to leave.\n", rl_outstream);
    }
    while (!workspace_quitting(setup->workspace)) {
        char *line = read_line(plain, PROMPT_TEXT);
        if (!line) {
            (void)fputs("\n", rl_outstream);
            return;
        }
        if (typed && !strchr(line, '\n')) {
            editor_remember(line);
        }
        run_commands(plain, typed ? editor_meaning(line) : line);
        free(line);
    }
}

bool plain_run(const TuiSetup *setup, Report *resumed)
{
    const bool input_is_keys = isatty(STDIN_FILENO) || (setup->plain && !setup_reads_input(setup));
    FILE *terminal = input_is_keys ? NULL : fopen("/dev/tty", "re");
    Plain plain = {.setup = setup, .keys = terminal ? terminal : stdin};
    signals_catch_suspension(false);
    editor_open(setup->workspace);
    rl_instream = plain.keys;
    rl_inhibit_completion = !isatty(fileno(plain.keys)); /* in piped commands, a tab is a blank */
    rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
    Error unused;
    if (resumed) {
        print_report(&plain, resumed, &unused);
    }
    converse(&plain);
    editor_close();
    const bool watched = isatty(fileno(plain.keys));
    if (terminal) {
        (void)fclose(terminal);
    }
    return watched || !plain.failed;
}
