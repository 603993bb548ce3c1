#include "command/command.h"

extern const Command plot_command;

static const Command *const commands[] = {&plot_command, NULL};

const CommandFamily plotting_family = {"Plot", commands};
