#include "command/command.h"

#define COMMANDS(ENTRY)                                                                            \
    ENTRY(simpler_command)                                                                         \
    ENTRY(richer_command)                                                                          \
    ENTRY(step_command)                                                                            \
    ENTRY(toggle_command)                                                                          \
    ENTRY(view_command)                                                                            \
    ENTRY(bind_command)

COMMAND_FAMILY(screen_family, "Work the screen", COMMANDS);
