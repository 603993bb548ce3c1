#include "command/command.h"

#define COMMANDS(ENTRY)                                                                            \
    ENTRY(load_command)                                                                            \
    ENTRY(type_command)                                                                            \
    ENTRY(predict_command)

COMMAND_FAMILY(io_family, "Read files", COMMANDS);
