#include "command/command.h"

extern const Command option_command, source_command, undo_command, redo_command, help_command,
    quit_command;

static const Command *const commands[] = {
    &option_command, &source_command, &undo_command, &redo_command,
    &help_command,   &quit_command,   NULL};

const CommandFamily session_family = {"Session", commands};
