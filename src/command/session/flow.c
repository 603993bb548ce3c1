/* source, undo, redo and quit. */
#include "command/command.h"
#include "command/script.h"

#include <stdlib.h>

static bool run_source(Call *call)
{
    const char *path = call->words.items[0].text;
    if (text_equal(path, "-")) {
        return FAIL(call->error,
                    "`source` does not read standard input; start with `fitscope -f -`");
    }
    char *commands = script_read(path, call->error);
    const bool ok = commands && call_run_commands(call, commands, path);
    free(commands);
    return ok;
}

const Command source_command = {
    .name = "source",
    .usage = "FILE",
    .summary = "run a command file",
    .details = "It stops at the first error, naming the file and line; the commands before that "
               "one stay done. Paths inside the file are relative to the working directory. "
               "`sample:NAME` is one of the lessons that `help samples` lists.\n\n"
               "  source sample:tour",
    .least_words = 1,
    .most_words = 1,
    .takes = TAKES_SCRIPTS,
    .shown = SHOWN_IN_STATUS,
    .run = run_source,
};

static bool report_travel(Call *call, const char *statement, const char *verb)
{
    if (!statement) {
        return FAIL(call->error, "there is nothing to %s", call->command->name);
    }
    report_line(call->report, "%s: %s", verb, statement);
    report_field(call->report, "change", value_text(statement));
    return true;
}

static bool run_undo(Call *call)
{
    return report_travel(call, workspace_undo(call->workspace), "undid");
}

const Command undo_command = {
    .name = "undo",
    .summary = "take back the last change of settings",
    .details = "Any command that changed the table, the features, the model, the scheme or an "
               "option can be undone, up to 1,000 steps back. On large tables the oldest steps go "
               "once they hold 128 MB, not counting the table before the last load. Files that "
               "were written stay.",
    .sets = true,
    .turn = TURN_RETRACE,
    .run = run_undo,
};

static bool run_redo(Call *call)
{
    return report_travel(call, workspace_redo(call->workspace), "redid");
}

const Command redo_command = {
    .name = "redo",
    .summary = "make an undone change again",
    .details = "A new change forgets what could have been redone.",
    .sets = true,
    .turn = TURN_RETRACE,
    .run = run_redo,
};

static bool run_quit(Call *call)
{
    workspace_quit(call->workspace);
    return true;
}

const Command quit_command = {
    .name = "quit",
    .summary = "leave",
    .details = "In a command file it ends the whole run, with status 0.",
    .turn = TURN_QUIT,
    .run = run_quit,
};
