#include "command/command.h"

#define COMMANDS(ENTRY) ENTRY(plot_command)

COMMAND_FAMILY(plotting_family, "Plot", COMMANDS);
