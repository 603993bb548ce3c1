#include "command/command.h"

static bool run_help(Call *call)
{
    const Command *command = NULL;
    for (size_t i = 0; (command = command_at(i)); i++) {
        report_line(call->report, "%s: %s", command->name, command->summary);
    }
    return true;
}

const Command help_command = {.name = "help", .summary = "list the commands", .run = run_help};
