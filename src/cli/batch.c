#include "cli/batch.h"

#include "cli/lookahead.h"
#include "command/printer.h"
#include "command/recovery/recovery.h"

#include <signal.h>
#include <stdlib.h>

typedef struct {
    Workspace *workspace;
    const BatchRole *role;
    bool json;
    Ticker *ticker;
    Job *job;
} BatchRun;

/* A command file that can be read only once, and was read ahead of its turn. */
typedef struct {
    bool read;
    char *commands; /* NULL, with the error, if that failed */
    Error error;
} PipedScript;

static Job interruptible;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    job_cancel(&interruptible);
}

static bool print_report(void *self, Report *report, Error *error)
{
    const BatchRun *batch = self;
    const BatchRole *role = batch->role;
    bool ok = !role->review || role->review(role->self, batch->workspace, report, error);
    if (!role->silent) {
        ticker_hide(batch->ticker);
        ok = ok && printer_print(batch->workspace, report, batch->json, batch->job, error);
        if (!ok) {
            printer_error(error);
        }
        ticker_show(batch->ticker);
    }
    return ok;
}

static void print_partial(void *self, Report *partial)
{
    const BatchRun *batch = self;
    if (!batch->role->silent) {
        ticker_hide(batch->ticker);
        printer_partial(partial);
        ticker_show(batch->ticker);
    }
}

static ErrorKind run_list(BatchRun *batch, Strings *commands, const Host *host)
{
    ErrorKind outcome = ERROR_NONE;
    for (size_t i = 0; outcome == ERROR_NONE && i < commands->count; i++) {
        outcome = workspace_run(batch->workspace, commands->items[i], NULL, host, batch->job);
    }
    strings_free(commands);
    return outcome;
}

/* If any step writes data to standard output, not even the first report may go there. */
static void look_ahead(const Arguments *arguments, PipedScript *piped)
{
    for (size_t i = 0; i < arguments->step_count; i++) {
        const ScriptArgument *step = &arguments->steps[i];
        char *commands =
            step->is_file ? script_read(step->text, &piped[i].error) : mem_string(step->text);
        const bool found = commands && lookahead_writes_stdout(commands, &arguments->variables);
        piped[i].read = step->is_file && !lookahead_can_reread(step->text);
        if (piped[i].read) {
            piped[i].commands = commands;
        } else {
            free(commands);
        }
        if (found) {
            printer_yield_stdout();
            return;
        }
    }
}

static char *read_script(const BatchRole *role, const char *path, PipedScript *piped, Error *error)
{
    *error = piped->error;
    char *commands = piped->read || role->silent ? piped->commands : script_read(path, error);
    piped->commands = nullptr;
    return role->share_script ? role->share_script(role->self, path, commands, error) : commands;
}

static ErrorKind run_step(BatchRun *batch, const ScriptArgument *step, PipedScript *piped,
                          const Host *host)
{
    if (!step->is_file) {
        return workspace_run(batch->workspace, step->text, NULL, host, batch->job);
    }
    Error error;
    char *commands = read_script(batch->role, step->text, piped, &error);
    if (!commands) {
        Report *report = report_new("source", step->text);
        report->error = error;
        print_report(batch, report, &error);
        report_release(report);
        return ERROR_FAILED;
    }
    const char *origin = text_equal(step->text, "-") ? "<stdin>" : step->text;
    const ErrorKind outcome = workspace_run(batch->workspace, commands, origin, host, batch->job);
    free(commands);
    return outcome;
}

ExitStatus batch_run(Workspace *workspace, Runner *runner, const Arguments *arguments,
                     const BatchRole *role)
{
    PipedScript *piped = mem_small(arguments->step_count, sizeof *piped);
    if (!role->silent) {
        look_ahead(arguments, piped);
    }
    interruptible.runner = runner;
    /* The first Ctrl-C prints what has finished; a second one kills. */
    sigaction(SIGINT,
              &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND}, NULL);
    BatchRun batch = {workspace, role, arguments->json, NULL, &interruptible};
    batch.ticker = role->silent ? NULL : ticker_start(batch.job);
    const Host host = {.self = &batch,
                       .on_report = print_report,
                       .on_partial = print_partial,
                       .discard_files = role->silent};

    Strings commands = {0};
    ErrorKind outcome =
        arguments->resume ? recovery_resume(workspace, &host, batch.job) : ERROR_NONE;
    if (outcome == ERROR_NONE) {
        arguments_option_commands(arguments, &commands);
        run_list(&batch, &commands, &(Host){0});
        arguments_data_commands(arguments, &commands);
        outcome = run_list(&batch, &commands, &host);
    }
    for (size_t i = 0; outcome == ERROR_NONE && i < arguments->step_count; i++) {
        outcome = run_step(&batch, &arguments->steps[i], &piped[i], &host);
    }
    for (size_t i = 0; i < arguments->step_count; i++) {
        free(piped[i].commands);
    }
    free(piped);
    ticker_stop(batch.ticker);
    if (job_cancelled(batch.job)) {
        raise(SIGINT); /* so that a shell loop around this process stops too */
    }
    return outcome == ERROR_NONE        ? EXIT_DONE
           : outcome == ERROR_ASSERTION ? EXIT_ASSERTION
                                        : EXIT_COMMAND_FAILED;
}
