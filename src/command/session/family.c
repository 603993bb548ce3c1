#include "command/command.h"

#define COMMANDS(ENTRY)                                                                            \
    ENTRY(option_command)                                                                          \
    ENTRY(source_command)                                                                          \
    ENTRY(undo_command)                                                                            \
    ENTRY(redo_command)                                                                            \
    ENTRY(help_command)                                                                            \
    ENTRY(quit_command)

COMMAND_FAMILY(session_family, "Session", COMMANDS);
