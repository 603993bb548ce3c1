#include "command/command.h"

extern const Command simpler_command, richer_command, step_command, toggle_command, view_command,
    bind_command;

static const Command *const commands[] = {
    &simpler_command, &richer_command, &step_command, &toggle_command,
    &view_command,    &bind_command,   NULL};

const CommandFamily screen_family = {"Work the screen", commands};
