#include "base/folders.h"
#include "base/tasks.h"
#include "base/words.h"
#include "cli/batch.h"
#include "cli/process.h"
#include "command/printer.h"
#include "tui/tui.h"

#include <stdlib.h>
#include <unistd.h>

static void add_source(Strings *startup, const char *path)
{
    Text quoted = {0};
    words_quote(&quoted, path);
    strings_add(startup, "source %s", quoted.chars);
    text_free(&quoted);
}

static void add_init_file(Strings *startup)
{
    char *folder = config_folder();
    char *path = folder ? text_format("%s/init.fsc", folder) : NULL;
    free(folder);
    if (path && access(path, F_OK) == 0) {
        add_source(startup, path);
    }
    free(path);
}

static bool add_step(Strings *startup, const ScriptArgument *step, Error *error)
{
    if (step->is_file && !text_equal(step->text, "-")) {
        add_source(startup, step->text);
        return true;
    }
    char *commands = step->is_file ? script_read("-", error) : mem_string(step->text);
    if (!commands) {
        return false;
    }
    strings_add(startup, "%s", commands);
    free(commands);
    return true;
}

static int run_workbench(Workspace *workspace, Runner *runner, const Arguments *arguments)
{
    TuiSetup setup = {.workspace = workspace,
                      .runner = runner,
                      .resume = arguments->resume,
                      .plain = arguments->plain || arguments->json,
                      .json = arguments->json};
    add_init_file(&setup.startup);
    arguments_option_commands(arguments, &setup.startup);
    arguments_data_commands(arguments, &setup.startup);
    Error error;
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->step_count; i++) {
        ok = add_step(&setup.startup, &arguments->steps[i], &error);
    }
    if (!ok) {
        printer_error(&error);
    }
    const int status = ok ? tui_run(&setup) : EXIT_COMMAND_FAILED;
    strings_free(&setup.startup);
    return status;
}

static int run(const Arguments *arguments)
{
    const bool batch = arguments->step_count > 0 && !arguments->interactive;
    Error error;
    /* The workbench refreshes its panes beside the command that is running. */
    Runner *runner = process_runner(batch ? 1 : 2, &error);
    if (!runner) {
        printer_error(&error);
        return EXIT_COMMAND_FAILED;
    }
    Workspace *workspace = arguments_workspace(arguments, runner);
    const int status = batch ? (int)batch_run(workspace, runner, arguments, &(BatchRole){0})
                             : run_workbench(workspace, runner, arguments);
    workspace_free(workspace);
    runner_free(runner);
    return status;
}

int main(int count, char **words)
{
    process_set_up();
    Arguments arguments;
    Error error;
    int status = EXIT_DONE;
    if (!arguments_parse(count, words, &arguments, &error)) {
        printer_error(&error);
        fputs("`fitscope --help` lists the options\n", stderr);
        status = EXIT_USAGE;
    } else if (!arguments_answer(&arguments, "fitscope")) {
        status = run(&arguments);
    }
    arguments_free(&arguments);
    return status;
}
