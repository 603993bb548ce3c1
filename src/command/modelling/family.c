#include "command/command.h"

#define COMMANDS(ENTRY)                                                                            \
    ENTRY(model_command)                                                                           \
    ENTRY(set_command)                                                                             \
    ENTRY(costs_command)

COMMAND_FAMILY(modelling_family, "Choose a model", COMMANDS);
