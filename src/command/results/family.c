#include "command/command.h"

#define COMMANDS(ENTRY)                                                                            \
    ENTRY(save_command)                                                                            \
    ENTRY(export_command)                                                                          \
    ENTRY(assert_command)                                                                          \
    ENTRY(checksum_command)

COMMAND_FAMILY(results_family, "Keep the work", COMMANDS);
