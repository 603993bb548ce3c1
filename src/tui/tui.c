#include "tui/tui.h"

#include "command/printer.h"
#include "command/recovery/recovery.h"
#include "tui/loop.h"
#include "tui/plain.h"
#include "tui/signals.h"
#include "tui/terminal.h"
#include "tui/worker.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* Whatever feeds the pipe may need the terminal first, to ask for a password. */
static void wait_for_piped_data(const TuiSetup *setup)
{
    if (!setup->plain && setup_reads_input(setup) && !isatty(STDIN_FILENO)) {
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
    }
}

static Report *resume(const TuiSetup *setup)
{
    Report *report = NULL;
    Job job = {.runner = setup->runner};
    Ticker *ticker = ticker_start(&job);
    signals_cancel(&job);
    recovery_resume(setup->workspace,
                    &(Host){.self = (void *)&report, .on_report = keep_last_report}, &job);
    signals_cancel(NULL);
    ticker_stop(ticker);
    return report;
}

static bool run_front_end(const TuiSetup *setup, Error *error)
{
    const bool fine_lines = terminal_choose_locale();
    Recovery *recovery = recovery_start(setup->workspace);
    Report *resumed = setup->resume ? resume(setup) : NULL;
    bool ok = true;
    if (!setup->plain && terminal_open()) {
        ok = loop_run(setup, resumed, fine_lines, error);
    } else {
        ok = plain_run(setup, resumed);
    }
    recovery_stop(recovery);
    report_release(resumed);
    return ok;
}

int tui_run(const TuiSetup *setup)
{
    Error error = {0};
    wait_for_piped_data(setup);
    bool ok = signals_start(&error);
    if (ok) {
        ok = run_front_end(setup, &error);
        signals_stop();
    }
    if (!ok && error.kind != ERROR_NONE) {
        printer_error(&error);
        return EXIT_FAILURE;
    }
    if (signals_ending()) {
        return EXIT_BY_SIGNAL + signals_ending();
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
